// The kernel that rows P1 and P2 call: c = a + b, through a description.
#pragma once

#include "row.hpp"
#include "scratch_folder.hpp"

namespace bench {

class AddKernel {
  public:
    // `type` is "float" or "double".
    AddKernel(const std::string &type, int64_t length);

    // The description. Beside it is the source, add.cl.
    std::string path() const { return file("add.json"); }
    // Of a file that is removed with the kernel.
    std::string file(const std::string &name) const { return folder_.path() + "/" + name; }

    // Every side's inputs.
    static double a(int64_t i) { return double(i % 4096); }
    static double b(int64_t i) { return 0.5 * double(i % 1024); }

    // Throws unless these doubles are c.
    void check(std::string_view result) const;

    const std::string type;
    const int64_t length;

  private:
    ScratchFolder folder_;
};

} // namespace bench
