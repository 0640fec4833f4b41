ctrl_add_test(faults SOURCES backend.cpp features.cpp host_memory.cpp injection_test.cpp
              LIBRARIES ctrl_random_program ${CMAKE_DL_LIBS} LABELS sanitize)
set_target_properties(ctrl-test-faults PROPERTIES ENABLE_EXPORTS ON UNITY_BUILD ON)

# Each is found before the real plugin of its name.
set(stand_ins ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ctrl-faulty)
file(RELATIVE_PATH bin_to_stand_ins ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${stand_ins})
target_compile_definitions(ctrl-test-faults PRIVATE BIN_TO_STAND_INS="${bin_to_stand_ins}")
foreach(name mock cuda opencl fpga)
  if(NOT TARGET ctrl-${name} OR (CTRL_SANITIZE AND NOT name STREQUAL "mock"))
    continue()
  endif()
  get_target_property(folder ctrl-${name} LIBRARY_OUTPUT_DIRECTORY)
  file(RELATIVE_PATH real ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${folder}/libctrl-${name}.so)
  add_library(ctrl-faulty-${name} MODULE stand_in.c)
  target_compile_definitions(ctrl-faulty-${name} PRIVATE BIN_TO_REAL="${real}")
  set_target_properties(ctrl-faulty-${name} PROPERTIES OUTPUT_NAME ctrl-${name}
                        LIBRARY_OUTPUT_DIRECTORY ${stand_ins})
  add_dependencies(ctrl-test-faults ctrl-${name} ctrl-faulty-${name})
endforeach()

if(CTRL_SANITIZE)
  # A process is slow to start and end there, and this test starts many.
  set_property(TEST faults APPEND PROPERTY ENVIRONMENT
               CTRL_TEST_DEVICES=mock:0 CTRL_TEST_STRIDE=25 CTRL_TEST_COUNT=2 TSAN_OPTIONS=atexit_sleep_ms=0)
  return()
endif()

# A sample on the real backends too, which shares the conformance suite's compiled kernels.
foreach(backend opencl fpga)
  ctrl_register_test(faults-${backend} COMMAND ctrl-test-faults --gtest_filter=Injection.*/Loss)
  set_tests_properties(faults-${backend} PROPERTIES DEPENDS conformance ENVIRONMENT
    "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache/conformance;CTRL_OPENCL_MEMORY=copy;CTRL_TEST_DEVICES=${backend}:0;CTRL_TEST_STRIDE=70")
endforeach()
