# Kernels, types and calls that are made while the program runs. They are part of libctrl.

find_package(nlohmann_json REQUIRED)

file(GLOB_RECURSE public_headers ${PROJECT_SOURCE_DIR}/include/ctrl/*.h)
add_custom_command(OUTPUT kernel_headers.inc
                   COMMAND ${CMAKE_COMMAND} -DOUTPUT=kernel_headers.inc -DCOMPILER=${CMAKE_C_COMPILER}
                           -DHEADERS=${PROJECT_SOURCE_DIR}/include -DBOOST_HEADERS=${BOOST_HEADERS}
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_headers.cmake
                   DEPENDS embed_headers.cmake ${public_headers} VERBATIM)
add_custom_target(ctrl-generated-headers DEPENDS kernel_headers.inc)

# These run once for a kernel, beside a compiler, and are slow to optimise.
add_library(ctrl_dynamic STATIC c_compiler.cpp description.cpp kernel_headers.inc signature.cpp
                                source_kernel.cpp source_text.cpp)
add_dependencies(ctrl_dynamic ctrl-generated-headers)
target_compile_options(ctrl_dynamic PRIVATE -O0)
list(JOIN CTRL_USER_FLAGS " " user_flags)
target_compile_definitions(ctrl_dynamic PRIVATE CTRL_USER_FLAGS="${user_flags}")
target_include_directories(ctrl_dynamic PRIVATE .. ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ctrl_dynamic PRIVATE ctrl-backend-common nlohmann_json::nlohmann_json)

target_sources(ctrl_core PRIVATE ../api/dynamic_api.cpp array.cpp conversion.cpp definition.cpp
                                 function.cpp)
target_link_libraries(ctrl_core PUBLIC ctrl_dynamic)
set_source_files_properties(conversion.cpp TARGET_DIRECTORY ctrl_core PROPERTIES
                            COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3>;${CTRL_USER_FLAGS}")
