# The measurements of `ctrl probe`, which ctrl-bench takes its bounds from too. Include them as
# <probe/measure.hpp>.
add_library(ctrl_probe STATIC kernels.c measure.cpp)
target_include_directories(ctrl_probe PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(ctrl_probe PUBLIC ctrl::ctrl)

add_library(ctrl-cli-probe STATIC command.cpp roofline.cpp)
target_include_directories(ctrl-cli-probe PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(ctrl-cli-probe PRIVATE ctrl_probe ctrl-cli-trace fmt::fmt
                                             nlohmann_json::nlohmann_json)
# They handle a few numbers, and the JSON library is slow to optimise.
target_compile_options(ctrl-cli-probe PRIVATE -O0)
