# The library, its headers, and the two ways to find them. Every path in the result is relative, so
# an installation can be moved. Programs and plugins have their install rules beside their targets.

include(CMakePackageConfigHelpers)

install(TARGETS ctrl ctrl_headers EXPORT ctrlTargets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)

set(generated ${PROJECT_BINARY_DIR}/package)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ctrl)
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/ctrlConfig.cmake.in
                              ${generated}/ctrlConfig.cmake INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(${generated}/ctrlConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
install(EXPORT ctrlTargets NAMESPACE ctrl:: DESTINATION ${package_folder})
install(FILES ${generated}/ctrlConfig.cmake ${generated}/ctrlConfigVersion.cmake
              ${CMAKE_CURRENT_LIST_DIR}/CtrlFpga.cmake
        DESTINATION ${package_folder})

set(pkg_config_flags ${CTRL_USER_FLAGS})
# Boost has no pkg-config file through which it could be found again.
if(NOT BOOST_HEADERS IN_LIST CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES)
  list(APPEND pkg_config_flags -I${BOOST_HEADERS})
endif()
list(JOIN pkg_config_flags " " pkg_config_flags)
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/ctrl.pc.in ${generated}/ctrl.pc @ONLY)
install(FILES ${generated}/ctrl.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
