# libctrl-mpi, the optional component. It uses libctrl as any program could, and libctrl links no MPI.
option(CTRL_MPI "Build the MPI component, if MPI is found" ON)
if(CTRL_MPI AND NOT CTRL_SANITIZE)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(NOT MPI_C_FOUND)
  return()
endif()

add_library(ctrl-mpi SHARED
  agreement.cpp
  api.cpp
  communicator.cpp
  controller.cpp
  distributed_tile.cpp
  distribution.cpp
  job.cpp
  joint_trace.cpp
  launch_plan.cpp
  node.cpp
  postman.cpp
  route.cpp
  world.cpp)
add_library(ctrl::mpi ALIAS ctrl-mpi)
target_include_directories(ctrl-mpi PRIVATE ..)
target_link_libraries(ctrl-mpi PUBLIC ctrl::ctrl MPI::MPI_C
                               PRIVATE fmt::fmt PkgConfig::HWLOC Threads::Threads)
# Its thread outlives any dlclose.
target_link_options(ctrl-mpi PRIVATE LINKER:-z,nodelete LINKER:--no-undefined)
set_target_properties(ctrl-mpi PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME mpi
                                          INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS ctrl-mpi EXPORT ctrlMpiTargets)
install(EXPORT ctrlMpiTargets NAMESPACE ctrl:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/ctrl)
list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND "-isystem " OUTPUT_VARIABLE mpi_flags)
list(JOIN mpi_flags " " mpi_flags)
list(JOIN MPI_C_LIBRARIES " " mpi_libraries)
configure_file(${PROJECT_SOURCE_DIR}/cmake/ctrl-mpi.pc.in ${PROJECT_BINARY_DIR}/package/ctrl-mpi.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/ctrl-mpi.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
