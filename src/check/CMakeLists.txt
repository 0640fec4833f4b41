# CTRL_CHECK. It is part of libctrl.

add_library(ctrl_check STATIC audit.cpp checked_kernel.cpp compiled_body.cpp fibers.cpp hooks.cpp
                              instrument.cpp snapshot.cpp)
ctrl_embed_text(ctrl_check compiled/interface.h compiled/prelude.h)
target_link_libraries(ctrl_check PRIVATE ctrl-backend-common ctrl_dynamic PkgConfig::HWLOC)
target_link_libraries(ctrl_core PUBLIC ctrl_check)
