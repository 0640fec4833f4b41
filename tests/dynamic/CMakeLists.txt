ctrl_add_test(dynamic SOURCES functions_test.cpp kernels_test.cpp LIBRARIES ctrl_test_support)
file(RELATIVE_PATH bin_to_descriptions ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
     ${PROJECT_BINARY_DIR}/examples/descriptions)
target_compile_definitions(ctrl-test-dynamic PRIVATE BIN_TO_DESCRIPTIONS="${bin_to_descriptions}")
