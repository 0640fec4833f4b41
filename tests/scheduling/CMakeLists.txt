ctrl_add_test(scheduling SOURCES blocking_test.cpp priorities_test.cpp
              LIBRARIES ctrl_test_fixture LABELS sanitize)
