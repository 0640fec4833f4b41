# The languages' sides of rows P1 and P2, beside the baselines.
set(folder ${PROJECT_BINARY_DIR}/${CTRL_BASELINE_FOLDER})

file(GLOB scripts CONFIGURE_DEPENDS call.*)
foreach(script IN LISTS scripts)
  cmake_path(GET script FILENAME name)
  configure_file(${script} ${folder}/${name} COPYONLY)
endforeach()
install(FILES ${scripts} DESTINATION ${CTRL_BASELINE_FOLDER})

configure_file(small_call.py ${folder}/ctrl-baseline-python COPYONLY)
install(PROGRAMS ${folder}/ctrl-baseline-python DESTINATION ${CTRL_BASELINE_FOLDER})
