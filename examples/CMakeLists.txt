# Each example checks its own result, and exits non-zero if that is wrong.
foreach(name blend library_kernel pipeline reduction views)
  add_executable(ctrl-example-${name} ${name}.c)
  target_link_libraries(ctrl-example-${name} PRIVATE ctrl::ctrl)
endforeach()
