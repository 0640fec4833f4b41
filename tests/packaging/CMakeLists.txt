find_package(Python3 REQUIRED COMPONENTS Interpreter)

# ctrl_add_installed_test(NAME FILE): a Python test of the installed product; see installation.py.
function(ctrl_add_installed_test name file)
  # A plain program cannot load a sanitized library.
  if(CTRL_SANITIZE)
    return()
  endif()
  ctrl_register_test(${name} COMMAND ${CMAKE_COMMAND} -E env
    PYTHONPATH=${CMAKE_CURRENT_FUNCTION_LIST_DIR}:${CMAKE_CURRENT_SOURCE_DIR}
    CTRL_TEST_BUILD=${PROJECT_BINARY_DIR} CTRL_TEST_LIBDIR=${CMAKE_INSTALL_LIBDIR}
    CTRL_TEST_CMAKE=${CMAKE_COMMAND} CMAKE_GENERATOR=${CMAKE_GENERATOR}
    $<TARGET_FILE:Python3::Interpreter> -B -m unittest ${file})
endfunction()

ctrl_add_installed_test(packaging test_package)
