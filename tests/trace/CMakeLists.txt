find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_executable(ctrl-test-trace programs.c)
target_compile_definitions(ctrl-test-trace PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(ctrl-test-trace PRIVATE ctrl::ctrl Threads::Threads)
add_dependencies(ctrl-test-trace ctrl-mock)

set(python ${CMAKE_COMMAND} -E env CTRL_TEST_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
           CTRL_BACKEND_PATH=${CTRL_MOCK_FOLDER} CTRL_TEST_SANITIZED=${CTRL_SANITIZE}
           ${Python3_EXECUTABLE} -B)
ctrl_register_test(trace COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/test_recording.py
                   LABELS sanitize)
ctrl_register_test(trace-report COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/test_report.py)
