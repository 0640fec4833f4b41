set(kernels language_kernels.c reduction_kernels.c)
# As users build them, so that the vectorised loops are the ones under test.
set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS -O2)

ctrl_add_test(conformance
  SOURCES ${kernels}
          bad_input_test.cpp
          concurrency_test.cpp
          controllers_test.cpp
          failures_test.cpp
          fixture.cpp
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
  LIBRARIES ctrl_test_support
  LABELS sanitize)
