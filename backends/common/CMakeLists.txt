# What the backends that compile kernels from text share. It knows no device API.

find_path(XXHASH_HEADERS xxhash.h REQUIRED)

add_library(ctrl-backend-common STATIC binary_cache.cpp declared_names.cpp device_source.cpp geometry.cpp
                                       portable_text.cpp tokens.cpp variant.cpp work_group.cpp)
# Of the core, it may use the headers of src/support that need no library.
target_include_directories(ctrl-backend-common PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/.. ${PROJECT_SOURCE_DIR}/src)
target_include_directories(ctrl-backend-common SYSTEM PRIVATE ${XXHASH_HEADERS})
target_link_libraries(ctrl-backend-common PUBLIC ctrl::headers fmt::fmt)
