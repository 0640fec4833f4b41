# The peers of `ctrl-bench compare`. Each is an executable of its own that links no libctrl, and is
# left out where its library is missing.

option(CTRL_BUILD_CUDASTF "Build the CUDASTF baselines, which take a minute to compile" OFF)
set(CTRL_CUDASTF_INCLUDE_DIR "" CACHE PATH "The folder that holds cuda/experimental/stf.cuh")

add_library(ctrl_baseline STATIC common/baseline.cpp common/channel.cpp common/task_graph.cpp)
target_include_directories(ctrl_baseline PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)

if(CTRL_SANITIZE)
  return()
endif()

function(ctrl_place_beside_baselines target)
  set_target_properties(${target} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CTRL_BASELINE_FOLDER})
  add_dependencies(ctrl-bench ${target})
  install(TARGETS ${target} RUNTIME DESTINATION ${CTRL_BASELINE_FOLDER})
endfunction()

function(ctrl_add_baseline name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(ctrl-baseline-${name} ${arg_SOURCES})
  target_link_libraries(ctrl-baseline-${name} PRIVATE ctrl_baseline ${arg_LIBRARIES})
  ctrl_place_beside_baselines(ctrl-baseline-${name})
endfunction()

# Loops are built for each of these, in place of -march=native, which would tie an executable to the
# machine that built it.
set(CTRL_BASELINE_ISAS portable)
set(CTRL_BASELINE_FLAGS_portable -O3 -ffp-contract=fast ${CTRL_USER_FLAGS})
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  list(APPEND CTRL_BASELINE_ISAS avx2 avx512_ymm avx512_zmm)
  set(CTRL_BASELINE_FLAGS_avx2 ${CTRL_BASELINE_FLAGS_portable} -march=x86-64-v3)
  set(avx512 ${CTRL_BASELINE_FLAGS_portable} -march=x86-64-v4)
  set(CTRL_BASELINE_FLAGS_avx512_ymm ${avx512} -mprefer-vector-width=256)
  set(CTRL_BASELINE_FLAGS_avx512_zmm ${avx512} -mprefer-vector-width=512)
endif()

find_package(OpenMP QUIET COMPONENTS C CXX)
if(OpenMP_FOUND)
  ctrl_add_baseline(openmp SOURCES openmp/main.cpp LIBRARIES OpenMP::OpenMP_CXX)
  foreach(isa IN LISTS CTRL_BASELINE_ISAS)
    add_library(ctrl_loops_${isa} OBJECT openmp/loops.c)
    target_compile_definitions(ctrl_loops_${isa} PRIVATE LOOPS=loops_${isa})
    target_compile_options(ctrl_loops_${isa} PRIVATE ${CTRL_BASELINE_FLAGS_${isa}})
    target_link_libraries(ctrl_loops_${isa} PRIVATE OpenMP::OpenMP_C)
    target_link_libraries(ctrl-baseline-openmp PRIVATE ctrl_loops_${isa})
  endforeach()
endif()

add_subdirectory(mpi)
add_subdirectory(opencl)
add_subdirectory(spike)
add_subdirectory(start)

pkg_search_module(STARPU QUIET IMPORTED_TARGET starpu-1.4 starpu-1.3)
if(STARPU_FOUND)
  ctrl_add_baseline(starpu SOURCES starpu/main.cpp LIBRARIES PkgConfig::STARPU)
endif()

include(CheckLanguage)
check_language(CUDA)
find_package(CUDAToolkit 11.8 QUIET)
if(NOT CMAKE_CUDA_COMPILER OR NOT CUDAToolkit_FOUND OR NOT OpenMP_FOUND)
  return()
endif()

if(NOT CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real)
endif()
set(CMAKE_CUDA_STANDARD 17)
enable_language(CUDA)

add_library(ctrl_baseline_kernels STATIC cuda/kernels.cu)
target_link_libraries(ctrl_baseline_kernels PUBLIC ctrl_baseline CUDA::cudart_static)
# Only nvcc reads these command lines.
set_target_properties(ctrl_baseline_kernels PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
ctrl_add_baseline(cuda SOURCES cuda/main.cpp common/host_copy.cpp cuda/hotspot.cpp cuda/sobel.cpp
                               cuda/tiny_launches.cpp
                  LIBRARIES ctrl_baseline_kernels OpenMP::OpenMP_CXX)

if(TARGET CUDA::cublas)
  ctrl_add_baseline(cublas SOURCES cuda/cublas.cpp common/host_copy.cpp cuda/normalise.cpp
                    LIBRARIES CUDA::cublas CUDA::cudart_static OpenMP::OpenMP_CXX)
  set_target_properties(ctrl-baseline-cublas PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  set_source_files_properties(cuda/normalise.cpp PROPERTIES COMPILE_OPTIONS -O3)
endif()

if(CTRL_BUILD_CUDASTF)
  ctrl_add_baseline(cudastf SOURCES cuda/cudastf.cu
                    LIBRARIES ctrl_baseline_kernels CUDA::cuda_driver)
  # Not a system folder: it must come before the toolkit's own copy of CCCL.
  target_include_directories(ctrl-baseline-cudastf PRIVATE ${CTRL_CUDASTF_INCLUDE_DIR})
  target_compile_options(ctrl-baseline-cudastf PRIVATE --extended-lambda --expt-relaxed-constexpr)
  set_target_properties(ctrl-baseline-cudastf PROPERTIES EXPORT_COMPILE_COMMANDS OFF
                                                         CUDA_ARCHITECTURES 75-virtual)
endif()
