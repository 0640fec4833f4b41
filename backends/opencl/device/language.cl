// What the host's headers declare, and what their macros have become.
#ifndef CTRL_LANGUAGE_CL
#define CTRL_LANGUAGE_CL

// The widest real number that the device has.
#if defined(cl_khr_fp64) && !defined(CTRL_NO_DOUBLES)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double CtrlReal;
#else
typedef float CtrlReal;
#endif

#define CTRL_INTEGERS(name, T) \
    typedef T name##_t;        \
    typedef unsigned T u##name##_t;
#define CTRL_INTEGERS_OF_WIDTH(bits, T, Fast) \
    CTRL_INTEGERS(int##bits, T) CTRL_INTEGERS(int_least##bits, T) CTRL_INTEGERS(int_fast##bits, Fast)
CTRL_INTEGERS_OF_WIDTH(8, char, char)
CTRL_INTEGERS_OF_WIDTH(16, short, long)
CTRL_INTEGERS_OF_WIDTH(32, int, long)
CTRL_INTEGERS_OF_WIDTH(64, long, long)
CTRL_INTEGERS(intmax, long)
typedef long ssize_t;

// C++ computes a function in float only if every argument is one.
#define CTRL_IS_FLOAT(x) __builtin_types_compatible_p(__typeof__(+(x)), float)

#endif
