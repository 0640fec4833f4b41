/* The tile types of the kernel library. */
#ifndef CTRL_KERNELS_TYPES_H
#define CTRL_KERNELS_TYPES_H

#include <ctrl/ctrl.h>

Ctrl_NewType(float);
Ctrl_NewType(double);
Ctrl_NewType(uint8_t);

#endif
