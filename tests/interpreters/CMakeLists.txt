if(CTRL_SANITIZE OR NOT CTRL_BUILD_EXAMPLES)
  return()
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
ctrl_add_installed_test(r test_r)
ctrl_add_installed_test(octave test_octave)

# Each language's own tools build its package. These targets only tell clang-tidy how.
function(declare_binding name source)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE folders RESULT_VARIABLE failed ERROR_QUIET
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT failed)
    string(REPLACE "\n" ";" folders "${folders}")
    add_library(${name} OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/bindings/${source})
    target_include_directories(${name} SYSTEM PRIVATE ${folders})
    target_link_libraries(${name} PRIVATE ctrl::headers)
    set_target_properties(${name} PROPERTIES CXX_STANDARD 17)
  endif()
endfunction()

declare_binding(ctrl_r r/src/routines.cpp Rscript --default-packages=NULL -e
  "writeLines(c(R.home('include'), system.file('include', package='Rcpp', mustWork=TRUE)))")
declare_binding(ctrl_octave octave/src/ctrl_mex.cpp mkoctfile -p OCTINCLUDEDIR)
