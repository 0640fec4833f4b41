# What the OpenCL and FPGA plugins share.
add_library(ctrl-opencl-common STATIC api.cpp context.cpp discovery.cpp host_memory.cpp memory.cpp
                                      native_kernel.cpp program.cpp queue_lane.cpp)
target_link_libraries(ctrl-opencl-common PUBLIC ctrl-opencl-text OpenCL::OpenCL)
target_compile_definitions(ctrl-opencl-common PUBLIC CL_HPP_TARGET_OPENCL_VERSION=120
                           CL_HPP_MINIMUM_OPENCL_VERSION=120)

# The entry points that GPUs and CPUs are given.
add_library(ctrl-opencl-kernels STATIC kernel_source.cpp)
target_link_libraries(ctrl-opencl-kernels PUBLIC ctrl-opencl-common)
ctrl_embed_text(ctrl-opencl-kernels device/entry.cl device/columns.cl device/reduction.cl device/words.h)

ctrl_add_plugin(opencl backend.cpp device.cpp kernel.cpp)
target_link_libraries(ctrl-opencl PRIVATE ctrl-opencl-kernels)
