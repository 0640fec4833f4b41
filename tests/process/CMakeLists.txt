ctrl_add_test(process SOURCES cache_test.cpp devices_test.cpp exit_test.cpp fatal_test.cpp
                              resources_test.cpp
              LIBRARIES ctrl_test_support LABELS sanitize)

set(broken ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ctrl-broken)
add_library(ctrl-outdated MODULE outdated_plugin.c)
add_library(ctrl-driverless MODULE driverless_plugin.cpp)
target_link_libraries(ctrl-driverless PRIVATE ctrl::headers)
set_target_properties(ctrl-outdated ctrl-driverless PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${broken})
string(REPEAT "This is no library.\n" 10 text)
file(WRITE ${broken}/libctrl-text.so ${text})
add_dependencies(ctrl-test-process ctrl-outdated ctrl-driverless)
ctrl_needs_plugins(ctrl-test-process)
# It shares the conformance suite's compiled kernels.
set_tests_properties(process PROPERTIES DEPENDS conformance ENVIRONMENT
  "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache/conformance;TSAN_OPTIONS=atexit_sleep_ms=50")

file(RELATIVE_PATH bin_to_broken ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${broken})
target_compile_definitions(ctrl-test-process PRIVATE BIN_TO_BROKEN="${bin_to_broken}")
