find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
# Static if possible: compute nodes often lack image libraries.
find_library(PNG_LIBRARY NAMES libpng.a png)
find_package(PNG REQUIRED)

# The applications, their inputs, file formats and references. Include them as <apps/...>.
add_library(ctrl_apps STATIC
  apps/common/devices.cpp
  apps/common/input_file.cpp
  apps/common/line_reader.cpp
  apps/common/output_file.cpp
  apps/common/progress.cpp
  apps/common/ranks.cpp
  apps/gemm/problem.cpp
  apps/himeno/problem.cpp
  apps/hotspot/grid_reader.cpp
  apps/hotspot/grid_writer.cpp
  apps/hotspot/reference.cpp
  apps/hotspot/schedules.cpp
  apps/hotspot/seeded.cpp
  apps/matpow/input.cpp
  apps/matpow/products.cpp
  apps/matpow/reference.cpp
  apps/small/small_kernel.cpp
  apps/spike/reading_file.cpp
  apps/spike/reference.cpp
  apps/spike/spike.cpp
  apps/sobel/file_video.cpp
  apps/sobel/memory_video.cpp
  apps/sobel/reference.cpp
  apps/sobel/seeded.cpp
  apps/sobel/y4m.cpp)
target_include_directories(ctrl_apps PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(ctrl_apps PUBLIC ctrl_kernels ctrl_probe fmt::fmt PRIVATE PNG::PNG ${CMAKE_DL_LIBS})
# GCC vectorises the references' loops only at -O3.
set_source_files_properties(apps/gemm/problem.cpp apps/himeno/problem.cpp apps/matpow/reference.cpp
                            PROPERTIES COMPILE_OPTIONS -O3)

add_executable(ctrl-bench main.cpp application.cpp command_line.cpp report.cpp)
target_link_libraries(ctrl-bench PRIVATE ctrl_apps CLI11::CLI11 nlohmann_json::nlohmann_json)
# These run once, and their headers are slow to optimise.
set_source_files_properties(command_line.cpp report.cpp PROPERTIES COMPILE_OPTIONS -O0)
install(TARGETS ctrl-bench)

# Adds `ctrl-bench NAME`. One of the sources defines bench::NAME_command: see command_line.hpp.
function(ctrl_bench_add_command name)
  target_sources(ctrl-bench PRIVATE ${ARGN})
  set_property(TARGET ctrl-bench APPEND PROPERTY CTRL_COMMANDS "COMMAND(${name})")
endfunction()
file(GENERATE OUTPUT commands.inc CONTENT "$<JOIN:$<TARGET_PROPERTY:ctrl-bench,CTRL_COMMANDS>,\n>\n")
target_include_directories(ctrl-bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

ctrl_bench_add_command(hotspot apps/hotspot/command.cpp)
ctrl_bench_add_command(matpow apps/matpow/command.cpp)
ctrl_bench_add_command(sobel apps/sobel/command.cpp)
ctrl_bench_add_command(spike apps/spike/command.cpp)
ctrl_bench_add_command(himeno apps/himeno/command.cpp)
ctrl_bench_add_command(gemm apps/gemm/command.cpp)
foreach(name vecmul fir pagerank matmul)
  ctrl_bench_add_command(${name} apps/small/command.cpp)
endforeach()
ctrl_bench_add_command(multitask apps/multitask/command.cpp)
add_subdirectory(compare)
add_subdirectory(micro)
