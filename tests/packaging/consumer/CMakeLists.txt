# A user's project, in C alone. The test puts examples/blend.c beside a copy of this file.
cmake_minimum_required(VERSION 3.22)
project(blend LANGUAGES C)

find_package(ctrl 0.1 REQUIRED)
# Large projects ask more than once.
find_package(ctrl REQUIRED)

add_executable(blend blend.c)
target_link_libraries(blend PRIVATE ctrl::ctrl)
