// The parameter of the kernel that makes several small copies. The host and the device both compile
// this file.
#ifndef CTRL_CUDA_SMALL_COPIES_H
#define CTRL_CUDA_SMALL_COPIES_H

struct CtrlSmallCopies {
    struct Copy {
        unsigned long long to, from;
        unsigned bytes, unit;
    } copy[64];
};

#endif
