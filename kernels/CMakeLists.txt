# The kernels that the applications use. Include them as <kernels/NAME.h>.

pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET GLOBAL openblas)
find_package(CUDAToolkit QUIET)

add_library(ctrl_kernels STATIC gemm.c himeno.c hotspot.c hotspot_pass.c matmul.c matmul_kinds.c
                                matmul_openblas.c matmul_tiled.c normalise.c small.c sobel.c)
target_include_directories(ctrl_kernels PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(ctrl_kernels PUBLIC ctrl::ctrl PRIVATE PkgConfig::OPENBLAS)

if(TARGET CUDA::cublas)
  # cuBLAS is loaded on first use, so it is not linked; the run path lets dlopen find it.
  target_sources(ctrl_kernels PRIVATE cublas.cpp)
  target_compile_definitions(ctrl_kernels PUBLIC CTRL_KERNELS_HAVE_CUBLAS)
  target_include_directories(ctrl_kernels SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(ctrl_kernels PRIVATE ${CMAKE_DL_LIBS})
  target_link_options(ctrl_kernels INTERFACE "LINKER:-rpath,${CUDAToolkit_LIBRARY_DIR}")
endif()

if(TARGET ctrl-fpga)
  add_subdirectory(fpga)
endif()
