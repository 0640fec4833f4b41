# Turkish has a decimal comma, and an `I` that is not the capital of `i`.
set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
file(MAKE_DIRECTORY ${locales})
if(NOT EXISTS ${locales}/tr_TR/LC_NUMERIC AND NOT CTRL_SANITIZE)
  execute_process(COMMAND localedef -i tr_TR -f ISO-8859-9 ${locales}/tr_TR OUTPUT_QUIET ERROR_QUIET)
endif()

if(NOT TARGET ctrl-fpga OR NOT CTRL_BUILD_BENCHMARKS)
  ctrl_register_test(readers COMMAND ${CMAKE_COMMAND} -E echo "skipped: no FPGA backend or ctrl-bench")
  set_tests_properties(readers PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
  return()
endif()

ctrl_register_test(sizes COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_sizes.py ${PROJECT_BINARY_DIR})

ctrl_add_test(readers SOURCES fuzz_test.cpp locale_test.cpp
              LIBRARIES ctrl_test_support ctrl_apps ctrl-cli-run ctrl-cli-trace ctrl-fpga-compiler)
file(RELATIVE_PATH bin_to_locales ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${locales})
target_compile_definitions(ctrl-test-readers PRIVATE BIN_TO_LOCALES="${bin_to_locales}")
if(TARGET ctrl-cuda-compiler)
  target_link_libraries(ctrl-test-readers PRIVATE ctrl-cuda-compiler)
  target_compile_definitions(ctrl-test-readers PRIVATE CTRL_HAS_NVRTC)
endif()
