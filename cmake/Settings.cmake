# What every target of this project is built with.

include(GNUInstallDirs)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Kernels must be fast under the plain -O2 that users build with.
string(REPLACE "-O3" "-O2" CMAKE_C_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra>")
if(CTRL_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>")
endif()
if(CTRL_SANITIZE)
  add_compile_options(-O1 -fsanitize=${CTRL_SANITIZE} -fno-sanitize-recover=all -g1
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CTRL_SANITIZE})
endif()

# The build tree has the installed layout, and both can be moved.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_INSTALL_RPATH "$ORIGIN/${bin_to_lib}")

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_path(BOOST_HEADERS boost/preprocessor.hpp REQUIRED)

# What users compile kernels with. The CMake target and the pkg-config file both supply these.
# With errno or traps to keep, gcc vectorises neither sqrt nor floating-point work under a condition.
set(CTRL_USER_FLAGS -fno-math-errno -fno-trapping-math)

# The public headers alone: all that a plugin needs.
add_library(ctrl_headers INTERFACE)
add_library(ctrl::headers ALIAS ctrl_headers)
set_target_properties(ctrl_headers PROPERTIES EXPORT_NAME headers)
target_include_directories(ctrl_headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(ctrl_headers SYSTEM INTERFACE $<BUILD_INTERFACE:${BOOST_HEADERS}>)

# A backend that libctrl loads on first need, from the folder ctrl/ beside itself.
function(ctrl_add_plugin name)
  add_library(ctrl-${name} MODULE ${ARGN})
  target_link_libraries(ctrl-${name} PRIVATE ctrl::headers)
  set_target_properties(ctrl-${name} PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ctrl)
  install(TARGETS ctrl-${name} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/ctrl)
endfunction()

# Makes the text of each FILE a string literal, which `target` gets by #include "FILE.inc".
function(ctrl_embed_text target)
  foreach(file IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} text)
    file(CONFIGURE OUTPUT embedded/${file}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()

# Compiles the C++ files of each folder as one, for every target of a directory and those below it.
# Parsing headers is most of a file's cost, so this builds and lints several times faster. Names in
# the unnamed namespaces of one folder must therefore differ.
function(ctrl_compile_by_folder directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(sources ${target} SOURCES)
    get_target_property(base ${target} SOURCE_DIR)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${base})
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME folder)
      set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${folder})
      set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    endforeach()
  endforeach()
  get_directory_property(below DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(directory IN LISTS below)
    ctrl_compile_by_folder(${directory})
  endforeach()
endfunction()
