# The Python package, as ../../pyproject.toml builds it: the module, and libctrl in native/.
cmake_minimum_required(VERSION 3.22)
project(ctrl-python LANGUAGES C CXX)

set(CTRL_PREFIX "" CACHE PATH "An installation of libctrl to put in the wheel, instead of building it")

set(CMAKE_INSTALL_BINDIR native/bin)
set(CMAKE_INSTALL_LIBDIR native/lib)
set(CMAKE_INSTALL_INCLUDEDIR native/include)
set(CMAKE_INSTALL_DOCDIR native/doc)

if(CTRL_PREFIX)
  find_package(ctrl REQUIRED PATHS ${CTRL_PREFIX} NO_DEFAULT_PATH)
  install(PROGRAMS ${CTRL_PREFIX}/bin/ctrl DESTINATION native/bin)
  install(FILES $<TARGET_FILE:ctrl::ctrl> DESTINATION native/lib
          RENAME $<TARGET_SONAME_FILE_NAME:ctrl::ctrl>)
  install(DIRECTORY ${CTRL_PREFIX}/lib/ctrl DESTINATION native/lib USE_SOURCE_PERMISSIONS OPTIONAL)
  install(DIRECTORY ${CTRL_PREFIX}/include/ctrl DESTINATION native/include)
else()
  set(CTRL_BUILD_BENCHMARKS OFF CACHE BOOL "")
  set(CTRL_BUILD_EXAMPLES OFF CACHE BOOL "")
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/libctrl/native)
  add_subdirectory(../.. libctrl)
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE ctrl::ctrl)
target_compile_options(_core PRIVATE -Wall -Wextra)
target_compile_features(_core PRIVATE cxx_std_20)
# nanobind's headers take most of each file's time.
set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                                       INSTALL_RPATH $ORIGIN/native/lib)
install(TARGETS _core LIBRARY DESTINATION .)
