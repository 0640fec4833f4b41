if(OpenMP_FOUND)
  ctrl_add_baseline(spike SOURCES main.cpp LIBRARIES OpenMP::OpenMP_CXX)
  target_compile_options(ctrl-baseline-spike PRIVATE -O3 ${CTRL_USER_FLAGS})
endif()
