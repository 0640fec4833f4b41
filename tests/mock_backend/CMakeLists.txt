# A backend for tests. It needs the public headers alone, so this folder is also a project of its
# own, to be built against an installed libctrl.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.22)
  project(ctrl_mock LANGUAGES CXX)
  find_package(ctrl REQUIRED)
  find_package(Threads REQUIRED)
endif()

add_library(ctrl-mock MODULE backend.cpp lane.cpp)
target_compile_features(ctrl-mock PRIVATE cxx_std_20)
target_compile_options(ctrl-mock PRIVATE -O1)
target_link_libraries(ctrl-mock PRIVATE ctrl::headers Threads::Threads)
if(NOT CTRL_SANITIZE)
  target_link_options(ctrl-mock PRIVATE LINKER:--no-undefined)
endif()
if(CTRL_MOCK_FOLDER)
  set_target_properties(ctrl-mock PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CTRL_MOCK_FOLDER})
endif()
