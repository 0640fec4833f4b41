find_package(Python3 REQUIRED COMPONENTS Interpreter)

ctrl_register_test(apps COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py
                                ${PROJECT_BINARY_DIR})
ctrl_add_test(app-checks SOURCES checks_test.cpp LIBRARIES ctrl_apps)
