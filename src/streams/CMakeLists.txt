# Stream pipelines. They are part of libctrl.

# These write a pipeline's source, once for a stream, and are slow to optimise.
add_library(ctrl_stream_source STATIC channel_design.cpp core_lanes.cpp declarations.cpp
            operator_source.cpp pipeline.cpp step_writer.cpp steps.cpp text.cpp thread_kernel.cpp
            thread_lanes.cpp)
target_compile_options(ctrl_stream_source PRIVATE -O0)
target_include_directories(ctrl_stream_source PRIVATE ..)
target_link_libraries(ctrl_stream_source PRIVATE ctrl_dynamic ctrl-opencl-text)

target_sources(ctrl_core PRIVATE ../api/stream_api.cpp channel_engine.cpp core_engine.cpp engine.cpp
                                 ring_engine.cpp stream.cpp thread_engine.cpp)
target_link_libraries(ctrl_core PUBLIC ctrl_stream_source)
