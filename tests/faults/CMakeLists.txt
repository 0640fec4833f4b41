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

# A sample on the real backends too.
if(NOT CTRL_SANITIZE)
  foreach(backend opencl fpga)
    ctrl_register_test(faults-${backend} COMMAND ctrl-test-faults
                       --gtest_filter=Injection.*/Copy:Injection.*/Launch:Injection.*/Loss)
    set_property(TEST faults-${backend} APPEND PROPERTY ENVIRONMENT
                 CTRL_TEST_DEVICES=${backend}:0 CTRL_OPENCL_MEMORY=copy CTRL_TEST_STRIDE=40)
  endforeach()
endif()
