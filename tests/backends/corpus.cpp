#include "corpus.hpp"

#include <ctrl/ctrl.h>

#include <stdexcept>

extern "C" void c_launch_all(PCtrl corpus);
extern "C" void cxx_launch_all(PCtrl corpus);

// A launch only adds its prototype to the corpus, which poses as the controller.
CtrlStatus ctrl_launch(CtrlSite /*site*/, PCtrl ctrl, const CtrlPrototype *prototype,
                       const Ctrl_Thread * /*threads*/, const void * /*arguments*/) {
    reinterpret_cast<ctrl::test::Corpus *>(ctrl)->push_back(prototype);
    return CTRL_OK;
}

// The kernels' host code refers to this, and is never run.
void ctrl_tile_take(CtrlSite /*site*/, CtrlTile /*tile*/, bool /*read_only*/) {
    std::abort();
}

namespace ctrl::test {

Corpus corpus() {
    Corpus all;
    c_launch_all(reinterpret_cast<PCtrl>(&all));
    cxx_launch_all(reinterpret_cast<PCtrl>(&all));
    return all;
}

const CtrlPrototype &corpus_kernel(std::string_view name) {
    for (const CtrlPrototype *prototype : corpus())
        if (prototype->name == name)
            return *prototype;
    throw std::out_of_range("the corpus has no such kernel");
}

} // namespace ctrl::test
