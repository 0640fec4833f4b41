/* What the host can ask of an FPGA beyond Ctrl_Launch. */
#ifndef CTRL_FPGA_H
#define CTRL_FPGA_H

#include <ctrl/controller.h>

#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>

/* Ctrl_LaunchTogether(ctrl, (kernel, threads, arguments...), (kernel, threads, arguments...), ...)
 * runs kernels of one binary at the same time, as one request. Those that channels join need it. */
#define Ctrl_LaunchTogether(ctrl, ...)                                                     \
    (ctrl_together_begin(),                                                                \
     BOOST_PP_SEQ_FOR_EACH(CTRL_TOGETHER_MEMBER, ~, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__)) \
         ctrl_together_end(CTRL_HERE, ctrl))

/* Stops the ENDLESS kernels that this controller has launched, and waits for them. */
#define Ctrl_Stop(ctrl) ctrl_stop(CTRL_HERE, ctrl)
CTRL_API CtrlStatus ctrl_stop(CtrlSite site, PCtrl ctrl);

/* From now on the controller's device runs `kernel` from this variant alone: "SIMD-4_CU-2", "TASK",
 * "Ref", or a file's name. NULL gives the choice back. It waits for the controller's earlier
 * launches of that kernel. A device that has no variants ignores it. */
#define Ctrl_PinVariant(ctrl, kernel, variant) ctrl_pin_variant(CTRL_HERE, ctrl, #kernel, variant)
CTRL_API CtrlStatus ctrl_pin_variant(CtrlSite site, PCtrl ctrl, const char *kernel,
                                     const char *variant);

/* The rest serves the macros above. Between these two calls, the thread's launches that name no
 * controller are gathered. */

CTRL_API void ctrl_together_begin(void);
CTRL_API CtrlStatus ctrl_together_end(CtrlSite site, PCtrl ctrl);

#define CTRL_TOGETHER_MEMBER(r, data, launch) CTRL_TOGETHER_LAUNCH launch,
#define CTRL_TOGETHER_LAUNCH(kernel, ...) \
    (void)ctrl_launch_##kernel(CTRL_HERE, CTRL_NULL, __VA_ARGS__)

#endif
