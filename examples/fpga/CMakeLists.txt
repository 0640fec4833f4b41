# A port belongs to one kernel of a binary, so the three uses are three binaries.
add_executable(ctrl-example-signal signal.c)
target_link_libraries(ctrl-example-signal PRIVATE ctrl::ctrl)
set_target_properties(ctrl-example-signal PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
ctrl_add_fpga_kernels(ctrl-example-signal-kernels SOURCES capture.cl generate.cl pass_through.cl
                      OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} FLAVOUR emulation OPTIONAL)
add_dependencies(ctrl-example-signal ctrl-example-signal-kernels)
