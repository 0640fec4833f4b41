/* Element types by name, and checked conversion between other languages' arrays. */
#ifndef CTRL_ARRAY_H
#define CTRL_ARRAY_H

#include <ctrl/tile.h>

/* An arithmetic type by its name in C, OpenCL, NumPy, R or MATLAB: "unsigned char", "uchar",
 * "uint8", "uint8_t", "single", "logical". "float" has 32 bits, "int" 32 and "long" 64. NULL, and
 * no error, if there is none. Every name of a type gives one pointer, whose own name is "bool",
 * "float", "double" or one from <stdint.h>. */
CTRL_API const CtrlType *ctrl_type_named(const char *name);

/* The same by class and size in bytes. */
CTRL_API const CtrlType *ctrl_type_of(CtrlTypeClass type_class, size_t size);

/* Host memory in any order: element (i, j) lies i * stride[0] + j * stride[1] bytes from `data`.
 * Strides may be negative or 0, and nothing need be aligned. */
typedef struct CtrlArray {
    void *data;
    const CtrlType *type;
    int rank; /* 0 for a single value */
    int64_t shape[CTRL_MAX_RANK];
    int64_t stride[CTRL_MAX_RANK];
    unsigned flags;
} CtrlArray;

enum {
    /* Errors count its elements from 1. */
    CTRL_ARRAY_ONE_BASED = 1,
    /* The least int32_t or int64_t stands for a missing value, as in R. It converts to NaN and to
     * no integer, and no value converts to it. */
    CTRL_ARRAY_HAS_NA = 2,
    /* For ctrl_array alone: the first index is the fastest. */
    CTRL_ARRAY_COLUMN_MAJOR = 4,
};

/* Describes contiguous memory. Of a rank above CTRL_MAX_RANK, the call that is given it complains.
 */
CTRL_API CtrlArray ctrl_array(const void *data, const CtrlType *type, int rank,
                              const int64_t *shape, unsigned flags);

/* Describes a tile's host memory, which is the caller's to use after ctrl_wait_tiles or
 * ctrl_read_tiles, or in a host task. */
CTRL_API CtrlArray ctrl_array_of_tile(CtrlTile tile, const CtrlType *type);

/* Whether it is aligned, contiguous and row-major, as ctrl_tile_wrap needs. */
CTRL_API bool ctrl_array_is_dense(const CtrlArray *array);

/* Copies each element of `from` to the same indices of `to`. Extents of 1 aside, the shapes are
 * equal, or one is a vector that lists the other's elements row by row. They do not overlap.
 *
 * A double may be rounded to a float. Any other change of a value, overflow included, is an error
 * that names `what` ("argument 'a'") and the element, and leaves `to` partly written. Structs are
 * copied as bytes. Large arrays are converted on all cores. A task may call it. */
CTRL_API CtrlStatus ctrl_convert(CtrlSite site, const char *what, const CtrlArray *to,
                                 const CtrlArray *from);

#endif
