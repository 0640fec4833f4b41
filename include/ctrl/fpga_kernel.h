/* What a file that begins with `#define CTRL_FPGA_KERNEL_FILE` gets in the place of the host's
 * macros. `ctrl fpga build` preprocesses the file, and then writes each kernel's entry point. */
#ifndef CTRL_FPGA_KERNEL_H
#define CTRL_FPGA_KERNEL_H

#ifndef CTRL_FPGA_BUILD
#error "this is an FPGA kernel file: build it with `ctrl fpga build` or ctrl_add_fpga_kernels"
#endif

/* CTRL_KERNEL(name, FPGA, PIPELINE(...), PARAMS(roles...), parameters...) { body }
 * CTRL_KERNEL(name, FPGA, PIPELINE(...), KTILE(T, tile), values...) { body } */
#define CTRL_KERNEL ctrl_fpga_kernel

#define Ctrl_NewType(T) CTRL_DEVICE_TILE(HitTile_##T, T)
#define CTRL_DECLARE(...) __VA_ARGS__ struct CtrlSemicolon
#define CTRL_FUNCTION(...) CTRL_DEVICE_FUNCTION __VA_ARGS__ struct CtrlSemicolon

/* These are the host's, but may stand in a header that both files include. */
#define CTRL_KERNEL_PROTO(...) struct CtrlSemicolon
#define CTRL_KERNEL_CHAR(...) struct CtrlSemicolon
#define CTRL_HOST_TASK_PROTO(...) struct CtrlSemicolon

#define hit(t, ...) ((t).data[((void)0, CTRL_OFFSET(t, last_data, __VA_ARGS__))])
#define hitGet(t, ...) ((t).ctrl_source[CTRL_OFFSET(t, last, __VA_ARGS__)])
#define hit_tileDimCard(t, dim) ((CtrlOffset)(t).view.card[dim])
#define hit_tileStride(t, dim) ((CtrlOffset)(t).view.stride[dim])
#define hit_tileData(t) ((t).data)
#define ctrl_reduce(t, value) CTRL_REDUCE((t).data, (t).view.key, value)

/* A queue of `depth` elements between two kernels of this file, or to a port of the board. */
#define CTRL_CHANNEL(T, name, size) channel T name __attribute__((depth(size)))
#define CTRL_IO_CHANNEL(T, name, size, port) CTRL_CHANNEL(T, name, size) __attribute__((io(port)))

/* Attributes of a CTRL_LOCAL or private array, after its name. */
#ifdef CTRL_FPGA_AMD
#define CTRL_BANKS(count, bytes) __attribute__((xcl_array_partition(cyclic, count, 1)))
#define CTRL_REGISTERS __attribute__((xcl_array_partition(complete, 0)))
#else
#define CTRL_BANKS(count, bytes) __attribute__((numbanks(count), bankwidth(bytes)))
#define CTRL_REGISTERS __attribute__((register))
#endif

/* The rest serves the macros above. */

#define CTRL_FIFTH(a, b, c, d, fifth, ...) fifth
#define CTRL_OFFSET(t, bound, ...)                                                    \
    ctrl_offset((t).view.bound, CTRL_FIFTH(__VA_ARGS__, CTRL_OFFSET_4, CTRL_OFFSET_3, \
                                           CTRL_OFFSET_2, CTRL_OFFSET_1, ~)(t, __VA_ARGS__))

#include <ctrl/detail/offset.h>

#endif
