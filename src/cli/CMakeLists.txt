find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(probe)
add_subdirectory(trace)

add_library(ctrl-cli-run STATIC run/command.cpp run/csv.cpp run/npy.cpp)
target_link_libraries(ctrl-cli-run PRIVATE ctrl::ctrl fmt::fmt)
target_include_directories(ctrl-cli-run PRIVATE .)

# Parsing a command line needs no speed, and CLI11 is slow to optimise.
add_library(ctrl-cli-main STATIC main.cpp devices.cpp)
target_compile_options(ctrl-cli-main PRIVATE -O0)
target_link_libraries(ctrl-cli-main PRIVATE ctrl::ctrl CLI11::CLI11 fmt::fmt
                                            nlohmann_json::nlohmann_json)
target_link_libraries(ctrl-cli-main PRIVATE ctrl-cli-probe ctrl-cli-run ctrl-cli-trace)
target_include_directories(ctrl-cli-main PRIVATE .)

# The linker keeps the first copy of each template's code, so the optimised objects go first.
add_executable(ctrl-cli $<TARGET_OBJECTS:ctrl-cli-run> $<TARGET_OBJECTS:ctrl-cli-trace>)
add_executable(ctrl::cli ALIAS ctrl-cli)
set_target_properties(ctrl-cli PROPERTIES OUTPUT_NAME ctrl EXPORT_NAME cli)
target_link_libraries(ctrl-cli PRIVATE ctrl-cli-main)
install(TARGETS ctrl-cli EXPORT ctrlTargets)

if(TARGET ctrl-fpga-builder)
  target_sources(ctrl-cli-main PRIVATE inspect.cpp)
  target_compile_definitions(ctrl-cli-main PRIVATE CTRL_HAS_FPGA)
  target_link_libraries(ctrl-cli-main PRIVATE ctrl-fpga-builder)
  # It calls nothing of OpenCL, and must start on a machine with no loader.
  target_link_options(ctrl-cli PRIVATE LINKER:--as-needed)
  add_dependencies(ctrl-cli ctrl-emulator-compiler)
endif()
