# The pure parts of the core, with no device and no thread.
ctrl_add_test(unit
  SOURCES blocks_test.cpp cgroup_test.cpp choice_test.cpp coherence_test.cpp regions_test.cpp
          rules_test.cpp ${PROJECT_SOURCE_DIR}/src/dependencies/rules.cpp
  LIBRARIES ctrl_core
  LABELS sanitize)
