set(kernels language_kernels.c reduction_kernels.c)
# As users build them, so that the vectorised loops are the ones under test.
set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS -O2)

add_library(ctrl_test_fixture STATIC fixture.cpp)
ctrl_use_test_flags(ctrl_test_fixture)
target_link_libraries(ctrl_test_fixture PUBLIC ctrl_test_support ctrl_test_main)
target_precompile_headers(ctrl_test_fixture REUSE_FROM ctrl_test_main)

ctrl_add_test(conformance
  SOURCES ${kernels}
          bad_input_test.cpp
          blocks_test.cpp
          concurrency_test.cpp
          controllers_test.cpp
          failures_test.cpp
          groups_test.cpp
          host_tasks_test.cpp
          kinds_test.cpp
          language_test.cpp
          lifetime_test.cpp
          reductions_test.cpp
          tiles_test.cpp
          transfers_test.cpp
          views_test.cpp
          work_groups_test.cpp
          wraps_test.cpp
  LIBRARIES ctrl_test_fixture
  LABELS sanitize)
