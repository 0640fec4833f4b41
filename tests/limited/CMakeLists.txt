ctrl_add_test(limited SOURCES limited_test.cpp LIBRARIES ctrl_test_fixture ctrl_random_program
              LABELS sanitize)
