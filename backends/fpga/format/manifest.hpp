// The record that `ctrl fpga build` leaves in a binary: how to call each of its kernels.
//
// A binary takes hours to build, so every release must read every earlier version of this record.
// It therefore lists what each argument holds, and a host never works that out by a rule that could
// change. Keys that a reader does not know are ignored; anything that it must not ignore needs a
// new version. docs/fpga-binaries.md is the specification.
#pragma once

#include "fpga/format/pipeline.hpp"

#include <ctrl/descriptor.h>

#include <optional>
#include <string>
#include <vector>

namespace ctrl::fpga {

inline constexpr int convention_version = 1;

// One integer in a struct that is passed by value.
// clang-format off
enum class Field {
    // Of a tile, in elements.
    offset, card0, card1, card2, card3, stride0, stride1, stride2, stride3, last, sink,
    // Of the launch.
    count0, count1, count2, axis0, axis1, axis2, begin0, begin1, begin2, end0, end1, end2, run,
};
// clang-format on

std::string_view to_string(Field field);
std::string_view to_string(CtrlRole role);

inline Field nth(Field first, int n) {
    return static_cast<Field>(static_cast<int>(first) + n);
}

// The OpenCL type in which a number or a bool is passed; empty for a struct.
std::string scalar_name(CtrlTypeClass type_class, std::size_t size);

struct ParameterRecord {
    std::string name;
    bool tile = false;
    std::optional<CtrlRole> role; // unknown for a KTILE
    std::string type;             // of the value or the elements, as it was spelled
    std::string scalar;           // its scalar_name, if it is known to have one
    std::size_t size = 0;         // its size, if known
    std::vector<Field> fields;    // of a tile
    int bank = -1;
};

// The entry point takes each value, a pointer and a struct of `fields` for each tile, and last a
// struct of `space` unless that is empty.
struct KernelRecord {
    std::string name;
    std::string entry;
    std::string stop_entry; // of an endless kernel: takes the number of the run to end
    Pipeline pipeline;
    int rank = 0;         // of the space that it was built for; 0 if it follows the launch's
    bool generic = false; // made from a GENERIC body
    std::string body;     // the body_digest of that; empty if unknown
    bool autorun = false;
    bool wide = false;   // fields have 64 bits, not 32
    bool dense = false;  // every tile's innermost stride must be 1
    bool exact = false;  // the work-group must divide the space
    bool blocks = false; // it can run a block of its space
    std::vector<ParameterRecord> parameters;
    std::vector<Field> space;
    std::vector<std::string> channels; // those to other kernels
    std::vector<std::string> ports;    // those to the board

    [[nodiscard]] bool endless() const { return !stop_entry.empty(); }
    [[nodiscard]] std::size_t field_size() const { return wide ? 8 : 4; }
};

struct Manifest {
    int version = convention_version;
    std::string key;    // a digest of all that it was built from
    std::string source; // a digest of a kernel file, the same for all its variants; or empty
    std::vector<KernelRecord> kernels; // none in a native binary
};

std::string to_json(const Manifest &manifest);

// Throws if the text is damaged, or of a later version.
Manifest parse_manifest(std::string_view json);

} // namespace ctrl::fpga
