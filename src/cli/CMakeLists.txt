find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(ctrl-cli main.cpp devices.cpp)
set_target_properties(ctrl-cli PROPERTIES OUTPUT_NAME ctrl)
target_link_libraries(ctrl-cli PRIVATE ctrl::ctrl CLI11::CLI11 fmt::fmt
                                       nlohmann_json::nlohmann_json)
# Parsing a command line needs no speed, and CLI11 is slow to optimise.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
install(TARGETS ctrl-cli)
