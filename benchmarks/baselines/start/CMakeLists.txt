# The whole processes that the row Start times: ours, and a bare one for each kind of device.

function(ctrl_add_start name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
  ctrl_place_beside_baselines(${name})
endfunction()

ctrl_add_start(ctrl-start ctrl.c ctrl::ctrl)
file(RELATIVE_PATH to_lib ${CMAKE_INSTALL_FULL_LIBEXECDIR}/ctrl ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(ctrl-start PROPERTIES INSTALL_RPATH "$ORIGIN/${to_lib}")

ctrl_add_start(ctrl-start-cpu cpu.c)

find_package(CUDAToolkit 11.8 QUIET)
if(TARGET CUDA::cuda_driver AND CUDAToolkit_NVCC_EXECUTABLE)
  set(image ${CMAKE_CURRENT_BINARY_DIR}/store.fatbin)
  add_custom_command(OUTPUT ${image} DEPENDS store.cu VERBATIM
                     COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --fatbin -o ${image}
                             -gencode arch=compute_75,code=[compute_75,sm_90]
                             ${CMAKE_CURRENT_SOURCE_DIR}/store.cu)
  set_source_files_properties(cuda.c PROPERTIES OBJECT_DEPENDS ${image}
                                                COMPILE_DEFINITIONS STORE_IMAGE="${image}")
  ctrl_add_start(ctrl-start-cuda cuda.c CUDA::cuda_driver)
  # The toolkit's libcuda is a stub, which must not be found at run time.
  set_target_properties(ctrl-start-cuda PROPERTIES SKIP_BUILD_RPATH ON INSTALL_RPATH "")
endif()
