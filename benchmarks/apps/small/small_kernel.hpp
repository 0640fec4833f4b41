// The four small kernels, each with its seeded input and its serial reference.
#pragma once

#include <apps/common/output_file.hpp>
#include <apps/common/work.hpp>

#include <ctrl/controller.h>

#include <boost/core/noncopyable.hpp>

#include <memory>

namespace bench {

// Owns its tiles, which any controller may use.
class SmallKernel : boost::noncopyable {
  public:
    virtual ~SmallKernel() = default;

    // Issues one launch. Repeating it gives the same result.
    virtual void launch(PCtrl ctrl) = 0;
    // Makes the result the next launch's input, if the kernel is one that iterates.
    virtual void feed_back() {}
    // Takes the inputs to the host, so that no device has them.
    virtual void recall_inputs() = 0;
    virtual void discard_result(PCtrl ctrl) = 0;

    // These wait for the result.
    virtual std::string_view result() const = 0;
    virtual void write(OutputFile &file) const = 0;
    // Throws unless these bytes are the right result. Returns the largest error.
    virtual double check(std::string_view result) const = 0;
};

struct SmallKind {
    const char *name;
    // What `size` counts, and its default and greatest value.
    const char *size_meaning;
    int64_t usual_size, largest_size;
    // Of one launch.
    Work (*work)(double size);
    std::unique_ptr<SmallKernel> (*make)(int64_t size);
};

extern const SmallKind vecmul_kind, fir_kind, pagerank_kind, matmul_kind;

} // namespace bench
