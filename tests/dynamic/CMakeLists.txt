ctrl_add_test(closures SOURCES closures_test.cpp LIBRARIES ctrl_test_support LABELS sanitize)

ctrl_add_test(dynamic SOURCES functions_test.cpp kernels_test.cpp LIBRARIES ctrl_test_support)
file(RELATIVE_PATH bin_to_descriptions ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
     ${PROJECT_BINARY_DIR}/examples/descriptions)
target_compile_definitions(ctrl-test-dynamic PRIVATE BIN_TO_DESCRIPTIONS="${bin_to_descriptions}")
if(TARGET ctrl-cuda-compiler)
  target_link_libraries(ctrl-test-dynamic PRIVATE ctrl-cuda-compiler)
  target_compile_definitions(ctrl-test-dynamic PRIVATE CTRL_HAS_NVRTC)
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
ctrl_add_installed_test(run test_run)
