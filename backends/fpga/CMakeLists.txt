find_package(nlohmann_json REQUIRED)

option(FPGA_EMULATION "Build FPGA binaries for the emulator, and number it before the boards" OFF)
option(FPGA_PROFILING "Build and prefer FPGA binaries with performance counters" OFF)
if(FPGA_EMULATION)
  set(flavour emulation)
elseif(FPGA_PROFILING)
  set(flavour profiling)
else()
  set(flavour hardware)
endif()

# Reads binaries. It needs no driver.
add_library(ctrl-fpga-format STATIC
  format/aocx.cpp
  format/binary.cpp
  format/elf.cpp
  format/emulator_aocx.cpp
  format/manifest.cpp
  format/naming.cpp
  format/pipeline.cpp
  format/signature.cpp
  format/xclbin.cpp)
target_include_directories(ctrl-fpga-format PUBLIC ${PROJECT_SOURCE_DIR}/backends
                                                   ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(ctrl-fpga-format PUBLIC ctrl::headers fmt::fmt
                                       PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml)
set_source_files_properties(format/naming.cpp PROPERTIES
                            COMPILE_DEFINITIONS CTRL_FPGA_DEFAULT_FLAVOUR=${flavour})

# Writes the OpenCL source of a binary.
add_library(ctrl-fpga-compiler STATIC
  compiler/body_digest.cpp
  compiler/constant.cpp
  compiler/entry.cpp
  compiler/file_scope.cpp
  compiler/generic.cpp
  compiler/kernel_file.cpp
  compiler/kernel_head.cpp
  compiler/source_text.cpp
  compiler/tile_uses.cpp)
target_link_libraries(ctrl-fpga-compiler PUBLIC ctrl-fpga-format ctrl-opencl-common)
ctrl_embed_text(ctrl-fpga-compiler compiler/prelude.cl)

# The work of `ctrl fpga build`.
add_library(ctrl-fpga-builder STATIC builder/build.cpp builder/files.cpp builder/front_end.cpp
                                     builder/process.cpp builder/stale.cpp builder/toolchain.cpp)
target_link_libraries(ctrl-fpga-builder PUBLIC ctrl-fpga-compiler PRIVATE ${CMAKE_DL_LIBS})
file(RELATIVE_PATH bin_to_include ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
target_compile_definitions(ctrl-fpga-builder PRIVATE CTRL_BIN_TO_INCLUDE="${bin_to_include}"
                           CTRL_BIN_TO_EMULATOR_COMPILER="${bin_to_lib}/ctrl/ctrl-emulator-compiler")
# It finds the headers in the build tree as it does in an installation.
if(NOT EXISTS ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_INCLUDEDIR})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_INCLUDEDIR}
       SYMBOLIC)
endif()

# These run once for a binary, and are slow to optimise.
target_compile_options(ctrl-fpga-compiler PRIVATE -O0)
target_compile_options(ctrl-fpga-builder PRIVATE -O0)
set_source_files_properties(format/manifest.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(ctrl-emulator-compiler builder/emulator_compiler.cpp)
target_link_libraries(ctrl-emulator-compiler PRIVATE ctrl-fpga-builder)
set_target_properties(ctrl-emulator-compiler PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ctrl)
install(TARGETS ctrl-emulator-compiler RUNTIME DESTINATION ${CMAKE_INSTALL_LIBDIR}/ctrl)

ctrl_add_plugin(fpga
  runtime/backend.cpp
  runtime/board.cpp
  runtime/catalog.cpp
  runtime/kernel.cpp
  runtime/lane.cpp
  runtime/memory.cpp
  runtime/pins.cpp
  runtime/program.cpp
  runtime/transfer.cpp
  runtime/variant.cpp)
target_link_libraries(ctrl-fpga PRIVATE ctrl-fpga-compiler)
