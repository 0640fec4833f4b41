# The applications' binaries stand beside ctrl-bench: the emulator's wherever it is installed, and a
# board's on request, since those take hours.

set(CTRL_FPGA_BOARD "" CACHE STRING "The board or platform to build the applications' kernels for")
set(CTRL_FPGA_VENDOR intel CACHE STRING "Its vendor: intel or amd")
set(CTRL_GEMM_SIMD 1 4 CACHE STRING "The lanes of the float GEMM's FPGA variants")
set(CTRL_GEMM_CU 1 2 CACHE STRING "Their compute units")

# A product that the work-group divides needs no clamped reads, so it gets a variant without them.
function(add_application_kernels target)
  set(common INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR} DESTINATION ${CMAKE_INSTALL_BINDIR} ${ARGN})
  ctrl_add_fpga_kernels(${target} SOURCES gemm_double.cl himeno_pass.cl himeno_step.cl hotspot.cl
                                          matmul.cl sobel.cl ${common})
  ctrl_add_fpga_kernels(${target}-exact SOURCES matmul.cl NAME matmul_exact ${common} OPTIONS --exact)
  ctrl_add_fpga_kernels(${target}-gemm SOURCES gemm_float.cl SIMD ${CTRL_GEMM_SIMD}
                        CU ${CTRL_GEMM_CU} ${common})
  ctrl_add_fpga_kernels(${target}-small SOURCES ../small.c ${common})
  add_dependencies(${target} ${target}-exact ${target}-gemm ${target}-small)
endfunction()

add_application_kernels(ctrl-fpga-kernels FLAVOUR emulation OPTIONAL)
if(CTRL_FPGA_BOARD)
  add_application_kernels(ctrl-board-kernels VENDOR ${CTRL_FPGA_VENDOR} BOARD ${CTRL_FPGA_BOARD})
  # The emulator builds these at their first launch.
  ctrl_add_fpga_kernels(ctrl-board-probe SOURCES ${PROJECT_SOURCE_DIR}/src/cli/probe/kernels.c
                        NAME probe VENDOR ${CTRL_FPGA_VENDOR} BOARD ${CTRL_FPGA_BOARD}
                        DESTINATION ${CMAKE_INSTALL_BINDIR})
endif()
