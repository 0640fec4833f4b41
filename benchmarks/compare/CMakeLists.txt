# `ctrl-bench compare`. A row is rows/ID.cpp: see row.hpp.
set(rows C1 C3 C5 G3 G6)

set(CTRL_BASELINE_FOLDER ${CMAKE_INSTALL_LIBEXECDIR}/ctrl)
add_subdirectory(../baselines ../baselines)

list(TRANSFORM rows REPLACE ".+" "rows/\\0.cpp" OUTPUT_VARIABLE row_sources)
list(TRANSFORM rows REPLACE ".+" "ROW(\\0)\n" OUTPUT_VARIABLE row_entries)
string(JOIN "" row_entries ${row_entries})
file(GENERATE OUTPUT rows.inc CONTENT "${row_entries}")

add_library(ctrl_compare STATIC
  hotspot_case.cpp
  measure.cpp
  peer.cpp
  process.cpp
  results.cpp
  row.cpp
  sobel_clip.cpp
  ${row_sources})
target_include_directories(ctrl_compare PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ctrl_compare PUBLIC ctrl_apps ctrl_baseline nlohmann_json::nlohmann_json)
file(RELATIVE_PATH bin_to_baselines ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/ctrl)
set_source_files_properties(peer.cpp PROPERTIES
                            COMPILE_DEFINITIONS CTRL_BIN_TO_BASELINES="${bin_to_baselines}")
# It runs once, and its header is slow to optimise.
set_source_files_properties(results.cpp PROPERTIES COMPILE_OPTIONS -O0)

ctrl_bench_add_command(compare command.cpp)
target_link_libraries(ctrl-bench PRIVATE ctrl_compare)
