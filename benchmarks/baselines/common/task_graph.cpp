#include "task_graph.hpp"

#include <cmath>
#include <numeric>

namespace bench {
namespace {

void wave(const TaskShape &shape, double *own, const double *north, const double *west) {
    const int64_t last = shape.side - 1;
    double value = 0;
    for (int64_t i = 0; i <= last; i++)
        value += north[last * shape.stride + i] + west[i * shape.stride + last];
    value /= 2.0 * shape.side;
    for (int64_t round = 0; round < shape.rounds; round++)
        value = value * 0.999999 + 1;
    for (int64_t i = 0; i <= last; i++)
        for (int64_t j = 0; j <= last; j++)
            own[i * shape.stride + j] += value;
}

double dot(const double *a, const double *b, int64_t count) {
    return std::inner_product(a, a + count, b, 0.0);
}

// Solves x times the transpose of `lower` = row, in place, for the first `count` elements.
void substitute(double *row, const double *lower, int64_t stride, int64_t count) {
    for (int64_t j = 0; j < count; j++)
        row[j] = (row[j] - dot(row, lower + j * stride, j)) / lower[j * stride + j];
}

void subtract_products(double *row, const double *a, const double *b, const TaskShape &shape,
                       int64_t count) {
    for (int64_t j = 0; j < count; j++)
        row[j] -= dot(a, b + j * shape.stride, shape.side);
}

} // namespace

void run_task(TaskBody body, const TaskShape &shape, double *own, const double *a,
              const double *b) {
    if (body == TaskBody::wave)
        return wave(shape, own, a, b);
    for (int64_t i = 0; i < shape.side; i++) {
        double *row = own + i * shape.stride;
        if (body == TaskBody::factor) {
            substitute(row, own, shape.stride, i);
            row[i] = std::sqrt(row[i] - dot(row, row, i));
        } else if (body == TaskBody::solve) {
            substitute(row, a, shape.stride, shape.side);
        } else if (body == TaskBody::update_diagonal) {
            subtract_products(row, a + i * shape.stride, a, shape, i + 1);
        } else {
            subtract_products(row, a + i * shape.stride, b, shape, shape.side);
        }
    }
}

TaskGraph::TaskGraph(const std::vector<int64_t> &sizes)
    : shape{sizes.at(1), sizes.at(0) * sizes.at(1), sizes.at(2)}, across_(sizes.at(0)) {
    if (shape.rounds > 0)
        add_wavefront();
    else
        add_cholesky();
}

void TaskGraph::add_wavefront() {
    for (int i = 1; i < across_; i++)
        for (int j = 1; j < across_; j++)
            tasks.push_back({TaskBody::wave, 2, {at(i, j), at(i - 1, j), at(i, j - 1)}});
}

void TaskGraph::add_cholesky() {
    for (int k = 0; k < across_; k++) {
        tasks.push_back({TaskBody::factor, 0, {at(k, k)}});
        for (int i = k + 1; i < across_; i++)
            tasks.push_back({TaskBody::solve, 1, {at(i, k), at(k, k)}});
        for (int i = k + 1; i < across_; i++) {
            for (int j = k + 1; j < i; j++)
                tasks.push_back({TaskBody::update, 2, {at(i, j), at(i, k), at(j, k)}});
            tasks.push_back({TaskBody::update_diagonal, 1, {at(i, i), at(i, k)}});
        }
    }
}

std::vector<double *> TaskGraph::block_addresses(double *matrix) const {
    std::vector<double *> addresses(blocks());
    for (int block = 0; block < blocks(); block++)
        addresses[block] = matrix + first_row(block) * shape.stride + first_column(block);
    return addresses;
}

void TaskGraph::fill(double *matrix) const {
    for (int64_t i = 0; i < shape.stride; i++)
        for (int64_t j = 0; j < shape.stride; j++)
            matrix[i * shape.stride + j] = i == j ? shape.stride : (i * j + i + j) % 16 / 16.0;
}

} // namespace bench
