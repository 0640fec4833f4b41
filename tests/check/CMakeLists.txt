ctrl_add_test(check SOURCES check_test.cpp kernels.c rebuilt.c LIBRARIES ctrl_test_fixture)

# Correct programs give no finding. The suites left out test what moves, and where a kernel runs.
set(suites Blocks HostTasks Language Reductions Views)
list(TRANSFORM suites APPEND ".*/cpu_async")
list(JOIN suites : filter)
ctrl_register_test(check-conformance
  COMMAND ${CMAKE_COMMAND} -E env CTRL_CHECK=1 $<TARGET_FILE:ctrl-test-conformance> --gtest_brief=1
          --gtest_filter=${filter}:WorkGroups.*_async)
