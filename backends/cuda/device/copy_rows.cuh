// Copies or zeroes rows that the copy engines would refuse, or move slowly.

template <class Unit>
void copy_units(char *to, size_t to_pitch, const char *from, size_t from_pitch, size_t width,
                size_t rows) {
    for (size_t row = size_t(blockIdx.y) * blockDim.y + threadIdx.y; row < rows;
         row += size_t(gridDim.y) * blockDim.y)
        for (size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x; i < width / sizeof(Unit);
             i += size_t(gridDim.x) * blockDim.x)
            reinterpret_cast<Unit *>(to + row * to_pitch)[i] =
                from ? reinterpret_cast<const Unit *>(from + row * from_pitch)[i] : Unit{};
}

// `unit` is a power of two that divides the addresses, the pitches and the width. A null `from`
// stands for zeros.
extern "C" __global__ void ctrl_copy_rows(char *to, size_t to_pitch, const char *from,
                                          size_t from_pitch, size_t width, size_t rows,
                                          size_t unit) {
    if (unit == 16)
        copy_units<uint4>(to, to_pitch, from, from_pitch, width, rows);
    else if (unit == 8)
        copy_units<uint2>(to, to_pitch, from, from_pitch, width, rows);
    else if (unit == 4)
        copy_units<unsigned>(to, to_pitch, from, from_pitch, width, rows);
    else if (unit == 2)
        copy_units<unsigned short>(to, to_pitch, from, from_pitch, width, rows);
    else
        copy_units<unsigned char>(to, to_pitch, from, from_pitch, width, rows);
}
