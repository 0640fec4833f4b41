find_package(Python3 REQUIRED COMPONENTS Interpreter)

ctrl_register_test(compare COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_compare.py
                                   ${PROJECT_BINARY_DIR})
ctrl_add_test(measure SOURCES measure_test.cpp LIBRARIES ctrl_compare)
# Only an optimised build has the fast nests.
ctrl_add_test(cpu-loop SOURCES cpu_loop_test.cpp LIBRARIES ctrl::ctrl OPTIMISED)
if(TARGET ctrl-micro)
  ctrl_register_test(micro COMMAND ctrl-micro --benchmark_min_time=0.001 --benchmark_filter=-/[0-9][0-9][0-9])
endif()
