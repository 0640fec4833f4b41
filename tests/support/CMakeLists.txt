# GoogleTest's main, and the precompiled header that the test executables share.
add_library(ctrl_test_main STATIC main.cpp)
ctrl_use_test_flags(ctrl_test_main)
target_link_libraries(ctrl_test_main PUBLIC GTest::gmock GTest::gtest Threads::Threads)
target_include_directories(ctrl_test_main PUBLIC ${PROJECT_SOURCE_DIR}/tests)
set(precompiled gtest/gtest.h gmock/gmock.h atomic chrono filesystem mutex span thread)
list(TRANSFORM precompiled REPLACE "(.+)" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
target_precompile_headers(ctrl_test_main PRIVATE ${precompiled})

# The kernels, tasks and devices that the suites of the public API share.
add_library(ctrl_test_support STATIC actions.cpp devices.cpp kernels.c tiles.cpp)
target_include_directories(ctrl_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(ctrl_test_support PUBLIC ctrl::ctrl Threads::Threads)
target_compile_options(ctrl_test_support PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
file(RELATIVE_PATH bin_to_mock ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${CTRL_MOCK_FOLDER})
target_compile_definitions(ctrl_test_support PRIVATE BIN_TO_MOCK="${bin_to_mock}")
add_dependencies(ctrl_test_support ctrl-mock)
