// Reads one of the user's source files, by way of the host's C compiler.
#pragma once

#include "fpga/builder/files.hpp"
#include "fpga/builder/options.hpp"
#include "fpga/builder/process.hpp"
#include "fpga/compiler/design.hpp"

namespace ctrl::fpga {

// One binary to be built.
struct Unit {
    std::string stem;
    Pipeline pipeline; // for its name
    Design design;
    std::vector<std::string> entries; // the kernels to compile
    std::string native_text;          // a native file's macros, its text, and all that it includes
    std::string source_digest;        // for Manifest::source
};

class FrontEnd {
  public:
    FrontEnd(const std::filesystem::path &source, const BuildOptions &options);

    // The binaries of one point of a sweep.
    std::vector<Unit> units(const Tuning &tuning);

  private:
    struct Unload {
        void operator()(void *library) const;
    };

    [[nodiscard]] Command host_compiler(bool cplusplus) const;
    [[nodiscard]] Unit describe(Design design) const;
    [[nodiscard]] std::string users_text(const std::filesystem::path &rule) const;
    Unit kernel_file(const Tuning &tuning);
    Unit native_file(const Tuning &tuning);
    void load_generic();

    std::filesystem::path source_;
    const BuildOptions &options_;
    std::string text_;
    TemporaryFolder scratch_;
    std::unique_ptr<void, Unload> library_; // holds the descriptors of `generic_`
    std::vector<GenericKernel> generic_;
};

} // namespace ctrl::fpga
