// Copies or zeroes rows that the copy engines would refuse, or move slowly.

template <class Unit>
void copy_units(char *to, const char *from, size_t bytes, size_t first, size_t step) {
    for (size_t i = first; i < bytes / sizeof(Unit); i += step)
        reinterpret_cast<Unit *>(to)[i] = from ? reinterpret_cast<const Unit *>(from)[i] : Unit{};
}

// One thread's part of a run. `unit` is a power of two that divides the addresses and the size. A
// null `from` stands for zeros.
inline void copy_run(char *to, const char *from, size_t bytes, size_t unit, size_t first,
                     size_t step) {
    if (unit == 16)
        copy_units<uint4>(to, from, bytes, first, step);
    else if (unit == 8)
        copy_units<uint2>(to, from, bytes, first, step);
    else if (unit == 4)
        copy_units<unsigned>(to, from, bytes, first, step);
    else if (unit == 2)
        copy_units<unsigned short>(to, from, bytes, first, step);
    else
        copy_units<unsigned char>(to, from, bytes, first, step);
}

extern "C" __global__ void ctrl_copy_rows(char *to, size_t to_pitch, const char *from,
                                          size_t from_pitch, size_t width, size_t rows,
                                          size_t unit) {
    for (size_t row = size_t(blockIdx.y) * blockDim.y + threadIdx.y; row < rows;
         row += size_t(gridDim.y) * blockDim.y)
        copy_run(to + row * to_pitch, from ? from + row * from_pitch : nullptr, width, unit,
                 size_t(blockIdx.x) * blockDim.x + threadIdx.x, size_t(gridDim.x) * blockDim.x);
}

// A block for each copy. Before compute capability 7.0 the annotation is a compile error.
#if __CUDA_ARCH__ >= 700
#define CTRL_IN_PLACE __grid_constant__
#else
#define CTRL_IN_PLACE
#endif
extern "C" __global__ void ctrl_small_copies(const CTRL_IN_PLACE CtrlSmallCopies copies) {
    const CtrlSmallCopies::Copy copy = copies.copy[blockIdx.x];
    copy_run(reinterpret_cast<char *>(copy.to), reinterpret_cast<const char *>(copy.from),
             copy.bytes, copy.unit, threadIdx.x, blockDim.x);
}
