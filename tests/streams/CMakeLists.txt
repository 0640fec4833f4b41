ctrl_add_test(streams SOURCES stream_test.cpp LIBRARIES ctrl_test_support LABELS sanitize)
ctrl_add_test(random-streams SOURCES random_test.cpp LIBRARIES ctrl_test_support)
