# The part that needs no driver, and so can be tested with no GPU.
add_library(ctrl-cuda-compiler STATIC cxx_syntax.cpp kernel_source.cpp nvrtc.cpp)
target_link_libraries(ctrl-cuda-compiler PUBLIC ctrl-backend-common PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(ctrl-cuda-compiler SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
set_source_files_properties(nvrtc.cpp PROPERTIES COMPILE_DEFINITIONS
  CTRL_NVRTC_PATH="${CUDA_nvrtc_LIBRARY}.${CUDAToolkit_VERSION_MAJOR}")
ctrl_embed_text(ctrl-cuda-compiler device/copy_rows.cuh device/entry.cuh device/language.cuh
                device/reduction.cuh device/small_copies.h device/space.h device/thread.cuh device/tile.cuh)

ctrl_add_plugin(cuda backend.cpp device.cpp driver.cpp kernel.cpp lane.cpp launcher.cpp memory.cpp
                module.cpp row_copier.cpp span_timer.cpp)
target_link_libraries(ctrl-cuda PRIVATE ctrl-cuda-compiler CUDA::cuda_driver ${CMAKE_DL_LIBS})
# The toolkit's libcuda is a stub, whose folder must never be searched at run time.
set_target_properties(ctrl-cuda PROPERTIES SKIP_BUILD_RPATH ON INSTALL_RPATH "")
