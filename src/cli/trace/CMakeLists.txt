add_library(ctrl-cli-trace STATIC
  activity.cpp
  command.cpp
  critical_path.cpp
  palette.cpp
  print.cpp
  reader.cpp
  report.cpp
  svg.cpp
  timeline.cpp
  timeline_builder.cpp
  units.cpp
  ${PROJECT_SOURCE_DIR}/src/trace/format.cpp)
target_include_directories(ctrl-cli-trace PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(ctrl-cli-trace PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
# It handles a few rows, and the JSON library is slow to optimise.
set_source_files_properties(print.cpp PROPERTIES COMPILE_OPTIONS -O0)
