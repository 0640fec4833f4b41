# The measurements of `ctrl probe`, which ctrl-bench takes its bounds from too. Include them as
# <probe/measure.hpp>.
add_library(ctrl_probe STATIC kernels.c measure.cpp)
target_include_directories(ctrl_probe PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(ctrl_probe PUBLIC ctrl::ctrl)
