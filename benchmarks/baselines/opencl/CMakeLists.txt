if(NOT TARGET ctrl-opencl OR NOT OpenMP_FOUND)
  return()
endif()

find_package(OpenCL REQUIRED)
ctrl_add_baseline(opencl SOURCES main.cpp ../common/host_copy.cpp
                  LIBRARIES OpenCL::OpenCL OpenMP::OpenMP_CXX)
target_compile_definitions(ctrl-baseline-opencl PRIVATE CL_HPP_ENABLE_EXCEPTIONS
                           CL_HPP_TARGET_OPENCL_VERSION=120 CL_HPP_MINIMUM_OPENCL_VERSION=120)
target_compile_options(ctrl-baseline-opencl PRIVATE ${CTRL_USER_FLAGS})
ctrl_embed_text(ctrl-baseline-opencl hotspot_step.cl matmul.cl sobel_filter.cl)

if(TARGET ctrl-fpga)
  set(native NATIVE FLAVOUR emulation OPTIONAL INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}
             OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CTRL_BASELINE_FOLDER}
             DESTINATION ${CTRL_BASELINE_FOLDER})
  ctrl_add_fpga_kernels(ctrl-baseline-fpga-tasks SOURCES fpga/hotspot_step.cl fpga/sobel_filter.cl
                        TASK ${native})
  ctrl_add_fpga_kernels(ctrl-baseline-fpga-matmul SOURCES fpga/matmul.cl SIMD 4 GROUP 16x16x1
                        ${native})
endif()
