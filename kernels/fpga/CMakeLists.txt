# The applications' binaries stand beside ctrl-bench: the emulator's wherever it is installed, and a
# board's on request, since those take hours.

set(CTRL_FPGA_BOARD "" CACHE STRING "The board or platform to build the applications' kernels for")
set(CTRL_FPGA_VENDOR intel CACHE STRING "Its vendor: intel or amd")

# A product that the work-group divides needs no clamped reads, so it gets a variant without them.
function(add_application_kernels target)
  set(common INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR} DESTINATION ${CMAKE_INSTALL_BINDIR} ${ARGN})
  ctrl_add_fpga_kernels(${target} SOURCES hotspot.cl matmul.cl sobel.cl ${common})
  ctrl_add_fpga_kernels(${target}-exact SOURCES matmul.cl NAME matmul_exact ${common} OPTIONS --exact)
  add_dependencies(${target} ${target}-exact)
endfunction()

add_application_kernels(ctrl-fpga-kernels FLAVOUR emulation OPTIONAL)
if(CTRL_FPGA_BOARD)
  add_application_kernels(ctrl-board-kernels VENDOR ${CTRL_FPGA_VENDOR} BOARD ${CTRL_FPGA_BOARD})
endif()
