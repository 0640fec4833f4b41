# A sanitizer would report the driver's own leaks and races.
if(CTRL_SANITIZE)
  return()
endif()

if(NOT TARGET ctrl-opencl)
  ctrl_register_test(opencl COMMAND ${CMAKE_COMMAND} -E echo "skipped: no OpenCL backend")
  set_tests_properties(opencl PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
  return()
endif()

ctrl_add_test(opencl SOURCES device_test.cpp kernels.c LIBRARIES ctrl_test_support)
ctrl_add_test(opencl-compiler SOURCES compiler_test.cpp queue_lane_test.cpp
              LIBRARIES ctrl-opencl-kernels ctrl_test_corpus ${CMAKE_DL_LIBS})
foreach(user opencl conformance random)
  add_dependencies(ctrl-test-${user} ctrl-opencl)
endforeach()

# What a driver with memory of its own does, and one that keeps copies of the host's. They share
# the compiled kernels of the suite's own run.
foreach(memory copy mirror)
  foreach(suite conformance random)
    set(name opencl-${memory}-${suite})
    ctrl_register_test(${name} COMMAND ctrl-test-${suite} --gtest_brief=1)
    set_tests_properties(${name} PROPERTIES DEPENDS ${suite} ENVIRONMENT
      "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache/${suite};CTRL_OPENCL_MEMORY=${memory};CTRL_TEST_DEVICES=opencl:0")
  endforeach()
endforeach()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
ctrl_register_test(opencl-drivers COMMAND Python3::Interpreter -B
                   ${CMAKE_CURRENT_SOURCE_DIR}/test_drivers.py ${PROJECT_BINARY_DIR})

if(CTRL_BUILD_BENCHMARKS)
  ctrl_add_test(code-metrics SOURCES code_metrics_test.cpp LIBRARIES ctrl_compare)
  ctrl_register_test(opencl-compare COMMAND Python3::Interpreter -B
                     ${CMAKE_CURRENT_SOURCE_DIR}/test_rows.py ${PROJECT_BINARY_DIR})
endif()
