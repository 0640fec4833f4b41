// Finds the binaries that hold a kernel, for one board.
#pragma once

#include "fpga/format/signature.hpp"
#include "fpga/runtime/variant.hpp"

namespace ctrl::fpga {

// Any thread may use it. Its programs live as long as it does.
class Catalog {
  public:
    Catalog(const opencl::Context &context, BoardIdentity board);

    struct Found {
        std::vector<Variant> variants; // the best first
        std::string passed_over;       // the files that might have served, and why they do not
        bool other_board = false;      // some of those are another board's
    };

    // Throws if a file that holds the kernel, or has its name, is damaged or does not match the
    // prototype.
    Found find(const CtrlPrototype &prototype, bool generic_only);

    // The same for a prototype that names its own files: the first that suits the board. Intel's
    // emulator may compile its source instead. Throws if there is none.
    Found find_named(const CtrlPrototype &prototype);

    // Whether any file, of any flavour, holds a kernel of this name.
    [[nodiscard]] bool holds(const std::string &kernel) const;

    // The error for a kernel with no binary: the name expected, the folders searched, the command.
    [[noreturn]] void report_missing(const CtrlPrototype &prototype,
                                     const CtrlImplementation &implementation,
                                     const Found &found) const;

    // Whether it can build a GENERIC kernel itself, or an FPGA one whose body is its preprocessed
    // kernel file: only Intel's emulator compiles in a moment.
    [[nodiscard]] bool builds() const { return board_.emulator && board_.vendor == Vendor::intel; }
    Variant build(const CtrlPrototype &prototype, const CtrlImplementation &implementation,
                  bool wide);

  private:
    struct File {
        std::filesystem::path path;
        BinaryName name;
    };

    [[nodiscard]] std::vector<File> list() const;
    void examine(const File &file, const CtrlPrototype &prototype, bool generic_only, Found &found);
    Program &program_of(const std::filesystem::path &file, const Binary &binary);
    Program &program_for(const std::string &key, const std::string &name, const Binary &binary);

    const opencl::Context &context_;
    const BoardIdentity board_;
    std::vector<std::filesystem::path> folders_;
    std::vector<Flavour> flavours_; // the first that has the kernel is used

    std::mutex mutex_;
    std::map<std::string, Program> programs_; // under `mutex_`
};

} // namespace ctrl::fpga
