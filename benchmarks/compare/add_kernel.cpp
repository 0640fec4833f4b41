#include "add_kernel.hpp"

#include <apps/common/output_file.hpp>

#include <fmt/core.h>

namespace bench {
namespace {

void write_file(const std::string &path, const std::string &text) {
    OutputFile file(path);
    file.write(text);
    file.commit();
}

} // namespace

AddKernel::AddKernel(const std::string &type, int64_t length) : type(type), length(length) {
    write_file(file("add.cl"), fmt::format(R"(
        __kernel void add(__global const {0} *a, __global const {0} *b, __global {0} *c) {{
            const size_t i = get_global_id(0);
            c[i] = a[i] + b[i];
        }})",
                                           type));
    const auto port = [&](char name) {
        return fmt::format(
            R"({{"name": "{}", "type": "array", "class": "{}", "length": {}, "position": {}}})",
            name, type, length, name - 'a');
    };
    write_file(path(), fmt::format(R"({{"kernel_name": "add", "source": "add.cl", "threads": {},
                                       "inputs": [{}, {}], "outputs": [{}]}})",
                                   length, port('a'), port('b'), port('c')));
}

void AddKernel::check(std::string_view result) const {
    const double *c = values_in<double>(result, length);
    for (int64_t i = 0; i < length; i++)
        if (c[i] != a(i) + b(i))
            throw std::runtime_error(fmt::format(
                "verification failed: element {} is {}, and should be {}", i, c[i], a(i) + b(i)));
}

} // namespace bench
