#ifndef CTRL_TESTS_CONFORMANCE_TYPES_H
#define CTRL_TESTS_CONFORMANCE_TYPES_H

#include "support/kernels.h"

Ctrl_NewType(uint8_t);
Ctrl_NewType(int16_t);
Ctrl_NewType(int);
Ctrl_NewType(int64_t);
Ctrl_NewType(float);
Ctrl_NewType(double);

#endif
