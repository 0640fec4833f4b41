# These link no libctrl: corpus.cpp stands in for it, to collect the kernels' descriptors.
ctrl_add_test(backend-common LIBRARIES ctrl-backend-common ctrl_test_corpus LABELS sanitize
              SOURCES binary_cache_test.cpp device_source_test.cpp geometry_test.cpp
                      work_group_test.cpp)

add_library(ctrl_test_corpus STATIC corpus.cpp corpus_c.c corpus_cxx.cpp)
target_link_libraries(ctrl_test_corpus PUBLIC ctrl::headers)
ctrl_use_test_flags(ctrl_test_corpus)

if(TARGET ctrl-cuda-compiler)
  ctrl_add_test(cuda-compiler LIBRARIES ctrl-cuda-compiler ctrl_test_corpus
                SOURCES cuda_compile_test.cpp ${PROJECT_SOURCE_DIR}/kernels/hotspot_pass.c
                TIMEOUT 120)
  target_include_directories(ctrl-test-cuda-compiler PRIVATE ${PROJECT_SOURCE_DIR})
else()
  ctrl_register_test(cuda-compiler COMMAND ${CMAKE_COMMAND} -E echo "skipped: no CUDA toolkit")
  set_tests_properties(cuda-compiler PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endif()
