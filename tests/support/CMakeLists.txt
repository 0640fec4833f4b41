# GoogleTest's main, and the precompiled header that the test executables share.
add_library(ctrl_test_main STATIC main.cpp)
ctrl_use_test_flags(ctrl_test_main)
target_link_libraries(ctrl_test_main PUBLIC GTest::gmock GTest::gtest Threads::Threads)
target_include_directories(ctrl_test_main PUBLIC ${PROJECT_SOURCE_DIR}/tests)
set(precompiled gtest/gtest.h gmock/gmock.h atomic chrono filesystem mutex span thread)
list(TRANSFORM precompiled REPLACE "(.+)" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
target_precompile_headers(ctrl_test_main PRIVATE ${precompiled})
