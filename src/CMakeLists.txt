pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc>=2.1)

set(cpu ${PROJECT_SOURCE_DIR}/backends/cpu)

# All of libctrl but the dependency rules, so that the tests can link it with broken ones.
add_library(ctrl_core OBJECT
  api/controller_api.cpp
  api/priority_api.cpp
  api/task_api.cpp
  api/tile_api.cpp
  blocking/cache_blocker.cpp
  blocking/skew.cpp
  coherence/coherence.cpp
  dependencies/node.cpp
  devices/device.cpp
  devices/device_lane.cpp
  devices/device_thread.cpp
  devices/joint_launch.cpp
  devices/lane_resources.cpp
  devices/plugin.cpp
  devices/registry.cpp
  errors/error.cpp
  errors/failure.cpp
  errors/poison.cpp
  groups/choice.cpp
  groups/group.cpp
  extension/deferred.cpp
  extension/layers.cpp
  host/cgroup.cpp
  host/host_copy.cpp
  host/host_lane.cpp
  host/job.cpp
  host/topology.cpp
  host/worker_pool.cpp
  memory/geometry.cpp
  memory/host_block.cpp
  memory/image.cpp
  memory/storage.cpp
  memory/tile_table.cpp
  pieces/footprint.cpp
  pieces/reach.cpp
  pieces/tiling.cpp
  queue/queue.cpp
  queue/request.cpp
  regions/range.cpp
  regions/rect_cursor.cpp
  runtime/call.cpp
  runtime/cut_launch.cpp
  runtime/cut_seating.cpp
  runtime/eviction.cpp
  runtime/exit.cpp
  runtime/group_launch.cpp
  runtime/hand_over.cpp
  runtime/host_work.cpp
  runtime/moves.cpp
  runtime/partials.cpp
  runtime/runtime.cpp
  runtime/scratch_tiles.cpp
  runtime/task.cpp
  runtime/tasks.cpp
  runtime/tile_copy.cpp
  runtime/tiles.cpp
  runtime/view_pieces.cpp
  scheduling/arbiter.cpp
  scheduling/cost_model.cpp
  scheduling/inheritance.cpp
  scheduling/ready_list.cpp
  scheduling/slicer.cpp
  trace/format.cpp
  trace/hooks.cpp
  trace/json_writer.cpp
  trace/lane_timer.cpp
  trace/recorder.cpp
  trace/trace_file.cpp
  ${cpu}/accumulator.cpp
  ${cpu}/cpu_backend.cpp
  ${cpu}/cpu_kernel.cpp)
# gcc's -O2 would leave the rows of accumulators to scalar code.
set_source_files_properties(${cpu}/accumulator.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
target_include_directories(ctrl_core PUBLIC . ${PROJECT_SOURCE_DIR}/backends)
target_compile_definitions(ctrl_core PRIVATE CTRL_VERSION="${PROJECT_VERSION}")
target_link_libraries(ctrl_core PUBLIC ctrl::headers fmt::fmt PkgConfig::HWLOC Threads::Threads
                                       ${CMAKE_DL_LIBS})

add_subdirectory(check)
add_subdirectory(dynamic)
add_subdirectory(streams)

add_library(ctrl SHARED dependencies/rules.cpp)
add_library(ctrl::ctrl ALIAS ctrl)
target_link_libraries(ctrl PUBLIC ctrl::headers m PRIVATE ctrl_core)
target_compile_options(ctrl INTERFACE ${CTRL_USER_FLAGS})
# Its threads outlive any dlclose.
target_link_options(ctrl PRIVATE LINKER:-z,nodelete LINKER:--no-undefined)
set_target_properties(ctrl PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

add_subdirectory(mpi)
