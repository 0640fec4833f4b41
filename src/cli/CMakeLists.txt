find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(probe)
add_subdirectory(trace)

add_library(ctrl-cli-run STATIC run/command.cpp run/table.cpp)
target_link_libraries(ctrl-cli-run PRIVATE ctrl::ctrl fmt::fmt)
target_include_directories(ctrl-cli-run PRIVATE .)

add_executable(ctrl-cli main.cpp devices.cpp)
add_executable(ctrl::cli ALIAS ctrl-cli)
set_target_properties(ctrl-cli PROPERTIES OUTPUT_NAME ctrl EXPORT_NAME cli)
target_link_libraries(ctrl-cli PRIVATE ctrl::ctrl CLI11::CLI11 fmt::fmt
                                       nlohmann_json::nlohmann_json)
target_link_libraries(ctrl-cli PRIVATE ctrl-cli-probe ctrl-cli-run ctrl-cli-trace)
# Parsing a command line needs no speed, and CLI11 is slow to optimise.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_include_directories(ctrl-cli PRIVATE .)
install(TARGETS ctrl-cli EXPORT ctrlTargets)

if(TARGET ctrl-fpga-builder)
  target_sources(ctrl-cli PRIVATE inspect.cpp)
  set_source_files_properties(inspect.cpp PROPERTIES COMPILE_OPTIONS -O0)
  target_compile_definitions(ctrl-cli PRIVATE CTRL_HAS_FPGA)
  target_link_libraries(ctrl-cli PRIVATE ctrl-fpga-builder)
  # It calls nothing of OpenCL, and must start on a machine with no loader.
  target_link_options(ctrl-cli PRIVATE LINKER:--as-needed)
  add_dependencies(ctrl-cli ctrl-emulator-compiler)
endif()
