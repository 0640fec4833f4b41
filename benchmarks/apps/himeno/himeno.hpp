// Himeno: Jacobi steps on the pressure of an incompressible flow.
#pragma once

#include "problem.hpp"

#include <apps/common/ranks.hpp>
#include <kernels/himeno.h>

#include <utility>

namespace bench {

// Starts with the problem's input. Take steps, and read `p` and `gosa`.
struct Himeno : boost::noncopyable {
    Himeno(PCtrl on, const HimenoProblem &given) : ctrl(on), problem(given) {
        const auto [first, end, pressure] = own_rows(ctrl, p);
        problem.fill(first, end, pressure, own_rows(ctrl, coefficients).data);
    }
    ~Himeno() { Ctrl_Free(ctrl, coefficients, p, next, gosa); }

    void step() {
        Ctrl_Launch(ctrl, himeno_step, points, coefficients, p, next, gosa);
        std::swap(p, next);
    }

    // One step or two, on an FPGA.
    void pass(int steps) {
        Ctrl_Launch(ctrl, himeno_pass, points, steps, coefficients, p, next, gosa);
        std::swap(p, next);
    }

    PCtrl ctrl;
    HimenoProblem problem;
    Ctrl_Thread points = Ctrl_Threads(problem.planes, problem.rows, problem.cols);
    HitShape grid = hitNewShapeSize(problem.planes, problem.rows, problem.cols);
    HitTile_float coefficients = Ctrl_Alloc(
        ctrl, float,
        hitNewShapeSize(problem.planes, HIMENO_ARRAYS, problem.padded_rows(), problem.cols));
    HitTile_float p = Ctrl_Alloc(ctrl, float, grid);
    HitTile_float next = Ctrl_Alloc(ctrl, float, grid);
    HitTile_float gosa = Ctrl_Alloc(ctrl, float, hitNewShapeSize(1));
};

} // namespace bench
