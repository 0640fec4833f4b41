// What a kernel is told beside its arguments. The host and the device both compile this file.
#ifndef CTRL_CUDA_SPACE_H
#define CTRL_CUDA_SPACE_H

// The arrays are in threadId order.
struct CtrlSpace {
    long long count[3];
    long long end[3]; // of the threads that the launch runs
    // Of this grid: a launch past the grid's limits takes several.
    long long first_thread[3];
    long long span; // how many groups of dimension 0 each block runs in turn
    // Where the threads outside the space write.
    unsigned long long sink;
    // A row of `blocks` 64-bit slots for each reduction. This grid's begin at `first_block`.
    unsigned long long partials;
    long long blocks, first_block;
};
// With a larger one, NVRTC 13.0 never finishes compiling some cooperative kernels.
static_assert(sizeof(CtrlSpace) <= 128);

// The offsets of the first and the last of a tile's elements that its buffer holds.
struct CtrlHeld {
    long long first, last;
};

#endif
