find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(OpenCL REQUIRED)

set(binaries ${CMAKE_CURRENT_BINARY_DIR}/binaries)
file(RELATIVE_PATH bin_to_binaries ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${binaries})
add_compile_definitions(BIN_TO_BINARIES="${bin_to_binaries}")
set(stand_in ${CMAKE_CURRENT_SOURCE_DIR}/vendor_files.py)

add_custom_command(OUTPUT ${binaries}/samples/board.xclbin DEPENDS ${stand_in}
                   COMMAND Python3::Interpreter ${stand_in} --samples ${binaries}/samples)
ctrl_add_test(fpga-readers SOURCES readers_test.cpp ${binaries}/samples/board.xclbin
              LIBRARIES ctrl-fpga-format LABELS sanitize)

# The sanitizers report the vendors' own code.
if(CTRL_SANITIZE)
  return()
endif()

add_library(ctrl_fpga_fixture OBJECT fixture.cpp kernels/generic.c)
ctrl_use_test_flags(ctrl_fpga_fixture)
target_link_libraries(ctrl_fpga_fixture PUBLIC ctrl::ctrl ctrl_test_main)

ctrl_add_test(fpga SOURCES board_rules.cpp channels_test.cpp emulator_test.cpp
              LIBRARIES ctrl_fpga_fixture OpenCL::OpenCL ${CMAKE_DL_LIBS})
set_target_properties(ctrl-test-fpga PROPERTIES ENABLE_EXPORTS ON)
ctrl_add_test(fpga-xrt SOURCES xrt_test.cpp LIBRARIES ctrl_fpga_fixture)

# The suites again, on the path that boards take. They share the binaries of their own runs.
foreach(suite fpga conformance random)
  ctrl_register_test(fpga-copy-${suite} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/as_a_board.sh
                     $<TARGET_FILE:ctrl-cli> $<TARGET_FILE:ctrl-test-${suite}>)
  set_tests_properties(fpga-copy-${suite} PROPERTIES DEPENDS ${suite} SKIP_RETURN_CODE 77
                       ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache/${suite})
endforeach()

function(add_binaries test name)
  ctrl_add_fpga_kernels(ctrl-${test}-${name} ${ARGN} FLAVOUR emulation OUTPUT_DIRECTORY ${binaries})
  add_dependencies(ctrl-test-${test} ctrl-${test}-${name} ctrl-fpga)
endfunction()

set(generic SOURCES kernels/generic.c NAME both SIMD 8)
set(native SOURCES kernels/native.cl NATIVE NAME native_add GROUP 4)
set(stamp SOURCES kernels/stamp.cl GROUP 8x2)
add_binaries(fpga files OPTIONAL
             SOURCES kernels/autorun.cl kernels/banks.cl kernels/channels.cl kernels/forms.cl)
add_binaries(fpga generic OPTIONAL ${generic})
add_binaries(fpga native OPTIONAL ${native})
add_binaries(fpga sweep OPTIONAL ${stamp} SIMD 1 2 CU 1 2)
add_binaries(fpga exact OPTIONAL ${stamp} SIMD 8 CU 1 OPTIONS --exact)

set(amd VENDOR amd BOARD no_board OPTIONS --compiler ${stand_in})
add_binaries(fpga-xrt banks SOURCES kernels/banks.cl ${amd})
add_binaries(fpga-xrt generic ${generic} ${amd})
add_binaries(fpga-xrt native ${native} ${amd})
add_binaries(fpga-xrt sweep ${stamp} SIMD 1 CU 1 2 ${amd})

# XRT looks for its own libraries under $XILINX_XRT/lib.
find_file(XRT_OPENCL libxilinxopencl.so.2 PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}
          /opt/xilinx/xrt/lib NO_DEFAULT_PATH)
file(MAKE_DIRECTORY ${binaries}/xrt)
if(XRT_OPENCL)
  get_filename_component(xrt_libraries ${XRT_OPENCL} DIRECTORY)
  file(CREATE_LINK ${xrt_libraries} ${binaries}/xrt/lib SYMBOLIC)
  file(WRITE ${binaries}/xrt/xilinx.icd "${XRT_OPENCL}\n")
endif()

ctrl_add_installed_test(fpga-build test_build)
ctrl_add_installed_test(fpga-programs test_programs)
