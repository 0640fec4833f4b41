/* libctrl: write a kernel once, and run it on any device. This is the one header to include. */
#ifndef CTRL_CTRL_H
#define CTRL_CTRL_H

#ifdef CTRL_FPGA_KERNEL_FILE
#include <ctrl/fpga_kernel.h>
#else
#include <ctrl/access.h>
#include <ctrl/array.h>
#include <ctrl/controller.h>
#include <ctrl/dynamic.h>
#include <ctrl/error.h>
#include <ctrl/fpga.h>
#include <ctrl/function.h>
#include <ctrl/host_task.h>
#include <ctrl/kernel.h>
#include <ctrl/library.h>
#include <ctrl/priority.h>
#include <ctrl/shape.h>
#include <ctrl/tile.h>
#include <ctrl/transfer.h>
#endif

#endif
