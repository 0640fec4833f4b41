// GEMM: C = alpha A B + beta C, in float or double.
#pragma once

#include "problem.hpp"

#include <apps/common/ranks.hpp>
#include <kernels/gemm.h>

namespace bench {

// Which of the kernels in kernels/gemm.h.
enum class GemmKernel { best, generic, gpu, openblas };

template <class T>
struct GemmCalls;

#define GEMM_CALLS(T)                                                                \
    template <>                                                                      \
    struct GemmCalls<T> {                                                            \
        using Tile = HitTile_##T;                                                    \
        static Tile matrix(PCtrl ctrl, int64_t size) {                               \
            return Ctrl_Alloc(ctrl, T, hitNewShapeSize(size, size));                 \
        }                                                                            \
        static CtrlStatus launch(PCtrl ctrl, GemmKernel kernel, auto... arguments) { \
            if (kernel == GemmKernel::generic)                                       \
                return Ctrl_Launch(ctrl, gemm_##T##_generic, arguments...);          \
            if (kernel == GemmKernel::gpu)                                           \
                return Ctrl_Launch(ctrl, gemm_##T##_gpu, arguments...);              \
            if (kernel == GemmKernel::openblas)                                      \
                return Ctrl_Launch(ctrl, gemm_##T##_openblas, arguments...);         \
            return Ctrl_Launch(ctrl, gemm_##T, arguments...);                        \
        }                                                                            \
        static CtrlStatus pin(PCtrl ctrl, const char *variant) {                     \
            return Ctrl_PinVariant(ctrl, gemm_##T, variant);                         \
        }                                                                            \
    }
GEMM_CALLS(float);
GEMM_CALLS(double);
#undef GEMM_CALLS

// Starts with the problem's input. Take steps, and read `c`.
template <class T>
struct Gemm : boost::noncopyable {
    using Calls = GemmCalls<T>;

    Gemm(PCtrl on, int64_t size, GemmKernel chosen) : ctrl(on), problem{size}, kernel(chosen) {
        fill(problem.a, a);
        fill(problem.b, b);
        reset();
    }
    ~Gemm() { Ctrl_Free(ctrl, a, b, c); }

    void fill(typename GemmProblem<T>::Matrix matrix, const typename Calls::Tile &tile) {
        const auto [first, end, values] = own_rows(ctrl, tile);
        problem.fill(matrix, first, end, values);
    }
    void reset() { fill(problem.c, c); }
    void step() { launch(problem.alpha, problem.beta); }
    // Compiles the kernel and moves the matrices to where it runs, but changes nothing.
    CtrlStatus warm_up() { return launch(0, 1); }

    CtrlStatus launch(T alpha, T beta) {
        return Calls::launch(ctrl, kernel, Ctrl_Threads(problem.size, problem.size), alpha, a, b,
                             beta, c);
    }

    PCtrl ctrl;
    GemmProblem<T> problem;
    GemmKernel kernel;
    typename Calls::Tile a = Calls::matrix(ctrl, problem.size),
                         b = Calls::matrix(ctrl, problem.size),
                         c = Calls::matrix(ctrl, problem.size);
};

} // namespace bench
