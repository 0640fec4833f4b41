# `ctrl-bench compare`. A row is rows/ID.cpp: see row.hpp.
set(rows C1 C2 C3 C4 C5 G1 G2 G3 G4 G5 G6 G7 M1 M2 D1 S1 S2 O1 P1 P2 L1 Idle Submit Start Urgent)
# These take long, and run only when they are named.
set(long_rows Controllers Memory)

set(CTRL_BASELINE_FOLDER ${CMAKE_INSTALL_LIBEXECDIR}/ctrl)
add_subdirectory(../baselines ../baselines)
add_subdirectory(scripts)

set(row_sources ${rows} ${long_rows})
list(TRANSFORM row_sources REPLACE ".+" "rows/\\0.cpp")
list(TRANSFORM rows REPLACE ".+" "ROW(\\0, true)\n" OUTPUT_VARIABLE row_entries)
list(TRANSFORM long_rows REPLACE ".+" "ROW(\\0, false)\n" OUTPUT_VARIABLE long_entries)
string(JOIN "" row_entries ${row_entries} ${long_entries})
file(GENERATE OUTPUT rows.inc CONTENT "${row_entries}")

add_library(ctrl_compare STATIC
  add_kernel.cpp
  code_metrics.cpp
  himeno_case.cpp
  hotspot_case.cpp
  matpow_case.cpp
  measure.cpp
  opencl_peer.cpp
  peer.cpp
  process.cpp
  results.cpp
  row.cpp
  sobel_case.cpp
  sobel_clip.cpp
  spike_case.cpp
  submit_load.cpp
  tiny_case.cpp
  ${row_sources})
target_include_directories(ctrl_compare PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ctrl_compare PUBLIC ctrl_apps ctrl_baseline nlohmann_json::nlohmann_json)
target_link_libraries(ctrl_compare PRIVATE ctrl-backend-common)
include(counted_sources.cmake)
file(RELATIVE_PATH bin_to_baselines ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/ctrl)
set_source_files_properties(peer.cpp PROPERTIES
                            COMPILE_DEFINITIONS CTRL_BIN_TO_BASELINES="${bin_to_baselines}")
# It runs once, and its header is slow to optimise.
set_source_files_properties(results.cpp PROPERTIES COMPILE_OPTIONS -O0)

ctrl_bench_add_command(compare command.cpp)
target_link_libraries(ctrl-bench PRIVATE ctrl_compare)
