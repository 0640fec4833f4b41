// From the user's kernels to the OpenCL source of one binary, with the manifest that describes it.
#pragma once

#include "fpga/format/manifest.hpp"
#include "fpga/format/naming.hpp"

#include <map>
#include <span>

namespace ctrl::fpga {

// What a build asks for, over what the kernels say themselves.
struct Tuning {
    Vendor vendor = Vendor::intel;
    bool task = false;
    std::optional<int> lanes, units;
    std::optional<Axes> group;
    bool dense = false, exact = false, wide = false;
    std::map<std::string, int> banks; // by the name of a tile parameter
};

struct Design {
    std::string source;
    Manifest manifest;
};

// `preprocessed` is a kernel file as `cc -E -dD` leaves it. Errors name the user's file and line.
Design design_kernel_file(std::string_view preprocessed, const Tuning &tuning);

struct GenericKernel {
    const CtrlPrototype *prototype;
    const CtrlImplementation *implementation;
};

// Of the body and the declarations that it uses, whatever their files, lines and layout.
std::string body_digest(const GenericKernel &kernel);

Design design_generic(std::span<const GenericKernel> kernels, const Tuning &tuning);

} // namespace ctrl::fpga
