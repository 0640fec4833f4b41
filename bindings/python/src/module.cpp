// ctrl._core. Its types are declared in ../ctrl/_core.pyi.
#include "function.hpp"
#include "host_task.hpp"
#include "kernel.hpp"
#include "stream.hpp"
#include "tile.hpp"

NB_MODULE(_core, module) {
    using namespace binding;
    // What work in flight still uses is left alive at exit on purpose.
    nb::set_leak_warnings(false);
    module.attr("__version__") = Ctrl_Version();
    bind_errors(module);
    bind_lifetime(module);
    bind_arrays(module);
    nb::class_<Controller> controller = bind_controller(module);
    bind_tile(module, controller);
    bind_kernel(module, controller);
    bind_host_task(module, controller);
    bind_function(module);
    bind_stream(module);
}
