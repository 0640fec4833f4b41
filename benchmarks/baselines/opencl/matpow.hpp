// What the two versions of MatPow share.
#pragma once

#include "device.hpp"
#include "normalise.hpp"

namespace bench::opencl {

// Fill and send `a`, then run.
struct MatPow {
    MatPow(Device &on, int side, int depth) : device(on), size(side) {
        for (int i = 0; i < depth; i++)
            powers.emplace_back(device, compute, cells);
    }

    Array<float> &power(int64_t k) { return powers[k % powers.size()]; }

    void launch(int64_t k, cl::Event *done) {
        const cl::Buffer &previous = k == 0 ? a.buffer : power(k - 1).buffer;
        device.launch(compute, size, size, done, previous, a.buffer, power(k).buffer, size);
    }

    double take_norm(int64_t k) {
        power(k).fetched.wait();
        const double norm = normalise(power(k).host, m.data(), cells);
        power(k).release(compute);
        return norm;
    }

    Device &device;
    int size;
    size_t cells = size_t(size) * size;
    cl::CommandQueue compute{device.context};
    Array<float> a{device, compute, cells};
    std::vector<Array<float>> powers;
    std::vector<float> m = std::vector<float>(cells);
};

} // namespace bench::opencl
