// Tasks on the square blocks of one matrix. Every side of row C2 runs the same list, through the
// same compiled bodies, so that all results are equal to the last bit.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace bench {

enum class TaskBody { wave, factor, solve, update_diagonal, update };

struct TaskShape {
    int64_t side;   // of a block
    int64_t stride; // between the rows of the matrix
    int64_t rounds; // of a wave's busy loop
};

struct Task {
    TaskBody body;
    int inputs;
    // Numbered in row order: the block that it updates, then those that it reads.
    std::array<int, 3> blocks;
};

// Inputs that the body does not have are ignored.
void run_task(TaskBody body, const TaskShape &shape, double *own, const double *a, const double *b);

class TaskGraph {
  public:
    // Sizes: the blocks along a side, a block's side, and the rounds. With rounds it is a wavefront
    // in which a block follows its north and west neighbours, and with none a Cholesky factoring.
    explicit TaskGraph(const std::vector<int64_t> &sizes);

    int blocks() const { return across_ * across_; }
    size_t cells() const { return shape.stride * shape.stride; }
    int64_t first_row(int block) const { return block / across_ * shape.side; }
    int64_t first_column(int block) const { return block % across_ * shape.side; }
    std::vector<double *> block_addresses(double *matrix) const;

    // Writes the input, which is symmetric and positive definite.
    void fill(double *matrix) const;

    const TaskShape shape;
    std::vector<Task> tasks;

  private:
    void add_wavefront();
    void add_cholesky();
    int at(int row, int column) const { return row * across_ + column; }

    int across_;
};

} // namespace bench
