ctrl_add_test(dynamic SOURCES kernels_test.cpp LIBRARIES ctrl_test_support)
