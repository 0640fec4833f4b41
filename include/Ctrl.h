/* The name by which Controllers programs include the library. */
#include <ctrl/ctrl.h>
