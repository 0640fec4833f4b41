# Each example checks its own result, and exits non-zero if that is wrong.
foreach(name blend cholesky conjugate_gradient library_kernel pipeline reduction views words)
  add_executable(ctrl-example-${name} ${name}.c)
  target_link_libraries(ctrl-example-${name} PRIVATE ctrl::ctrl)
endforeach()

add_executable(ctrl-example-modern modern.cpp)
set_target_properties(ctrl-example-modern PROPERTIES CXX_STANDARD 17)
target_link_libraries(ctrl-example-modern PRIVATE ctrl::ctrl)

add_subdirectory(descriptions)
if(TARGET ctrl-fpga)
  add_subdirectory(fpga)
endif()
if(TARGET ctrl-mpi)
  add_subdirectory(mpi)
endif()
