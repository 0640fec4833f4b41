# A description finds its files beside itself, so it is copied to where its binary is built.
set(names add mmult variance)
foreach(name IN LISTS names)
  configure_file(${name}.json . COPYONLY)
  configure_file(${name}.cl . COPYONLY)
endforeach()

if(TARGET ctrl-fpga)
  list(TRANSFORM names APPEND .cl)
  ctrl_add_fpga_kernels(ctrl-example-descriptions SOURCES ${names} NATIVE
                        OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} FLAVOUR emulation OPTIONAL)
else()
  add_custom_target(ctrl-example-descriptions)
endif()
