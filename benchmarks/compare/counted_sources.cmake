# The texts that row L1 counts. They are built in, so that ctrl-bench needs no source tree.

function(ctrl_count_sources name)
  set(text "")
  foreach(file IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${file})
    file(READ ${PROJECT_SOURCE_DIR}/${file} part)
    string(APPEND text "${part}")
  endforeach()
  file(CONFIGURE OUTPUT counted/${name}.inc CONTENT "R\"counted(@text@)counted\"\n" @ONLY)
endfunction()

set(apps benchmarks/apps)
set(ours ${apps}/common/controllers.hpp kernels/types.h)
ctrl_count_sources(hotspot_ctrl ${ours} ${apps}/hotspot/hotspot.hpp kernels/hotspot.h kernels/hotspot.c)
ctrl_count_sources(matpow_ctrl ${ours} ${apps}/matpow/matpow.hpp kernels/matmul.h
                   kernels/matmul_tiled.c kernels/tiled_product.h kernels/normalise.h kernels/normalise.c)
ctrl_count_sources(sobel_ctrl ${ours} ${apps}/sobel/sobel.hpp kernels/sobel.h kernels/sobel.c)

set(native benchmarks/baselines/opencl)
foreach(policy sync async)
  ctrl_count_sources(hotspot_${policy} ${native}/device.hpp ${native}/hotspot.hpp
                     ${native}/hotspot_${policy}.hpp ${native}/hotspot_step.cl ${native}/copy_rows.hpp)
  ctrl_count_sources(matpow_${policy} ${native}/device.hpp ${native}/matpow.hpp
                     ${native}/matpow_${policy}.hpp ${native}/matmul.cl ${native}/normalise.hpp)
  ctrl_count_sources(sobel_${policy} ${native}/device.hpp ${native}/sobel.hpp
                     ${native}/sobel_${policy}.hpp ${native}/sobel_filter.cl)
endforeach()
