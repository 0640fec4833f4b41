# Each example checks its own result, and exits non-zero if that is wrong.
foreach(name blend cholesky conjugate_gradient library_kernel pipeline reduction views)
  add_executable(ctrl-example-${name} ${name}.c)
  target_link_libraries(ctrl-example-${name} PRIVATE ctrl::ctrl)
endforeach()

if(TARGET ctrl-fpga)
  add_subdirectory(fpga)
endif()
