# ./dev puts the build trees beside this environment.
find_program(CTRL_TEST_PYTHON python PATHS ${PROJECT_BINARY_DIR}/../python-tools/bin NO_DEFAULT_PATH
             DOC "A Python that has the packages of tests/python/requirements.txt")
if(CTRL_SANITIZE OR NOT CTRL_BUILD_EXAMPLES)
  return()
elseif(NOT CTRL_TEST_PYTHON)
  ctrl_register_test(python COMMAND ${CMAKE_COMMAND} -E echo "Skipped: set CTRL_TEST_PYTHON")
  set_tests_properties(python PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
  return()
endif()

ctrl_register_test(python COMMAND ${CMAKE_COMMAND} -E env
  CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}
  ${CTRL_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py ${PROJECT_BINARY_DIR})

# The wheel's build compiles these files. This target only shows them to clang-tidy.
execute_process(COMMAND ${CTRL_TEST_PYTHON} -c
                "import nanobind, sysconfig; print(nanobind.include_dir(), sysconfig.get_path('include'), sep=';')"
                OUTPUT_VARIABLE headers OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/bindings/python/src/*.cpp)
add_library(ctrl-python-sources OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(ctrl-python-sources SYSTEM PRIVATE ${headers})
target_link_libraries(ctrl-python-sources PRIVATE ctrl::headers)
