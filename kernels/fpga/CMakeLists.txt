# The applications' binaries stand beside ctrl-bench: the emulator's wherever it is installed, and a
# board's on request, since those take hours.

set(CTRL_FPGA_BOARD "" CACHE STRING "The board or platform to build the applications' kernels for")
set(CTRL_FPGA_VENDOR intel CACHE STRING "Its vendor: intel or amd")

set(common INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR} DESTINATION ${CMAKE_INSTALL_BINDIR})
ctrl_add_fpga_kernels(ctrl-fpga-kernels SOURCES hotspot.cl matmul.cl sobel.cl ${common}
                      FLAVOUR emulation OPTIONAL)
if(CTRL_FPGA_BOARD)
  ctrl_add_fpga_kernels(ctrl-board-kernels SOURCES hotspot.cl matmul.cl sobel.cl ${common}
                        VENDOR ${CTRL_FPGA_VENDOR} BOARD ${CTRL_FPGA_BOARD})
endif()
