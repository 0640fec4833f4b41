add_executable(ctrl-soak main.cpp programs.cpp requests.cpp)
target_compile_options(ctrl-soak PRIVATE -O0)
target_link_libraries(ctrl-soak PRIVATE ctrl_random_program)
set_target_properties(ctrl-soak PROPERTIES UNITY_BUILD ON)
ctrl_needs_plugins(ctrl-soak)

ctrl_register_test(soak COMMAND ctrl-soak --programs 60 --requests 50000 --seed 1000 --jobs 2
                   --devices cpu,mock:0,mock:1,mock:2,mock:3)
