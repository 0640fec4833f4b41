// The first parameter of every kernel. The host and the device both compile this file.
#ifndef CTRL_CUDA_SPACE_H
#define CTRL_CUDA_SPACE_H

// The arrays are in threadId order.
struct CtrlSpace {
    long long count[3];
    long long first_group[3]; // of this grid: a space past the grid's limits takes several
    long long span;           // how many groups of dimension 0 each block runs in turn
    // Where the threads outside the space write.
    unsigned long long sink;
    // A row of `blocks` 64-bit slots for each reduction. This grid's begin at `first_block`.
    unsigned long long partials;
    long long blocks, first_block;
};

#endif
