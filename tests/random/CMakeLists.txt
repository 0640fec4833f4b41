add_library(ctrl_random_program STATIC program.cpp)
target_compile_options(ctrl_random_program PRIVATE -O1)
target_link_libraries(ctrl_random_program PUBLIC ctrl_test_support)

ctrl_add_test(random SOURCES random_test.cpp LIBRARIES ctrl_random_program LABELS sanitize)

# The programs must notice a libctrl that lacks one dependency rule. A sanitizer would stop them
# at the race, before they could.
if(CTRL_SANITIZE)
  return()
endif()
set(rules ${PROJECT_SOURCE_DIR}/src/dependencies/rules.cpp)
get_target_property(soversion ctrl SOVERSION)
foreach(rule read-after-write write-after-read write-after-write)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${rule})
  add_custom_command(OUTPUT ${folder}/rules.cpp
                     COMMAND ${CMAKE_COMMAND} -DRULE=${rule} -DFROM=${rules} -DTO=${folder}/rules.cpp
                             -P ${CMAKE_CURRENT_SOURCE_DIR}/break_rule.cmake
                     DEPENDS ${rules} break_rule.cmake)
  add_library(ctrl-without-${rule} MODULE ${folder}/rules.cpp)
  target_compile_options(ctrl-without-${rule} PRIVATE -Wno-unused)
  target_link_libraries(ctrl-without-${rule} PRIVATE ctrl_core)
  set_target_properties(ctrl-without-${rule} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder}
                        OUTPUT_NAME ctrl SUFFIX .so.${soversion} EXPORT_COMPILE_COMMANDS OFF)

  ctrl_register_test(random-without-${rule}
                     COMMAND ctrl-test-random --gtest_filter=*/SmallTiles TIMEOUT 120)
  set_property(TEST random-without-${rule} APPEND PROPERTY ENVIRONMENT
               LD_LIBRARY_PATH=${folder} CTRL_TEST_COUNT=2000)
  set_tests_properties(random-without-${rule} PROPERTIES
                       PASS_REGULAR_EXPRESSION "CTRL_TEST_SEED=[0-9]+ [^\n]*mismatch in")
endforeach()
