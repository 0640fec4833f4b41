find_package(Python3 REQUIRED COMPONENTS Interpreter)
ctrl_add_installed_test(macros test_macros)

# Never built: it puts the sample in the compilation database, for clang-tidy and editors.
add_library(ctrl_every_macro OBJECT EXCLUDE_FROM_ALL every_macro.c)
target_link_libraries(ctrl_every_macro PRIVATE ctrl::ctrl)
