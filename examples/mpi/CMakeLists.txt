add_executable(ctrl-example-halo_traffic halo_traffic.c)
target_link_libraries(ctrl-example-halo_traffic PRIVATE ctrl::mpi)
