find_package(GTest REQUIRED)

# A precompiled header serves only code that is compiled with the same flags.
function(ctrl_use_test_flags target)
  target_compile_options(${target} PRIVATE -O0 ${CTRL_USER_FLAGS})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
endfunction()

# Not beside the real plugins, so that only a test that asks for the mock sees its devices.
set(CTRL_MOCK_FOLDER ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ctrl-mock)

add_subdirectory(mock_backend)
add_subdirectory(support)

# ctrl_register_test(NAME COMMAND command... [LABELS label...] [TIMEOUT seconds])
#
# One ctest entry, with a kernel cache of its own. The sanitizer builds run the label `sanitize`.
function(ctrl_register_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TIMEOUT" "COMMAND;LABELS")
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 600)
  endif()
  add_test(NAME ${name} COMMAND ${arg_COMMAND})
  # ThreadSanitizer would sleep for a second at the end of each process that a test starts.
  set_tests_properties(${name} PROPERTIES LABELS "${arg_LABELS}" TIMEOUT ${arg_TIMEOUT} ENVIRONMENT
    "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache/${name};TSAN_OPTIONS=atexit_sleep_ms=50")
endfunction()

# ctrl_add_test(NAME SOURCES file... [LIBRARIES target...] [LABELS label...] [TIMEOUT seconds]
#               [OPTIMISED])
#
# The GoogleTest executable and target ctrl-test-NAME, and its ctest entry. It links no libctrl
# unless LIBRARIES names it. It is compiled at -O0 with a precompiled GoogleTest, or, with
# OPTIMISED, as the product is. Headers are found from tests/, as in "support/paths.hpp".
function(ctrl_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "OPTIMISED" "TIMEOUT" "SOURCES;LIBRARIES;LABELS")
  set(target ctrl-test-${name})
  add_executable(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES} ctrl_test_main)
  if(NOT arg_OPTIMISED)
    ctrl_use_test_flags(${target})
    target_precompile_headers(${target} REUSE_FROM ctrl_test_main)
    list(FILTER arg_SOURCES INCLUDE REGEX "\\.c$")
    set_source_files_properties(${arg_SOURCES} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  endif()
  ctrl_register_test(${name} COMMAND ${target} --gtest_brief=1 LABELS ${arg_LABELS}
                     TIMEOUT ${arg_TIMEOUT})
endfunction()

# The sanitizer builds have none, since they would report the drivers' own leaks and races.
function(ctrl_needs_plugins target)
  foreach(plugin ctrl-cuda ctrl-opencl ctrl-fpga)
    if(TARGET ${plugin} AND NOT CTRL_SANITIZE)
      add_dependencies(${target} ${plugin})
    endif()
  endforeach()
endfunction()

add_subdirectory(conformance)
add_subdirectory(check)
add_subdirectory(process)
add_subdirectory(python)
add_subdirectory(random)
add_subdirectory(scheduling)
add_subdirectory(limited)
add_subdirectory(soak)
add_subdirectory(faults)
add_subdirectory(packaging)
if(CTRL_BUILD_BENCHMARKS)
  add_subdirectory(apps)
  add_subdirectory(compare)
endif()
add_subdirectory(docs)
add_subdirectory(dynamic)
add_subdirectory(interpreters)
add_subdirectory(streams)
add_subdirectory(macros)
add_subdirectory(unit)
add_subdirectory(trace)
add_subdirectory(mpi)
add_subdirectory(backends)
add_subdirectory(opencl)
add_subdirectory(readers)
if(TARGET ctrl-fpga)
  add_subdirectory(fpga)
endif()
