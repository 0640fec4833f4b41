# ctrl_add_fpga_kernels(TARGET SOURCES file...
#     [OUTPUT_DIRECTORY dir] [DESTINATION dir] [NAME name] [KERNELS name...] [NATIVE]
#     [INCLUDE_DIRECTORIES dir...] [DEFINES macro...]
#     [VENDOR intel|amd] [BOARD board] [FLAVOUR hardware|profiling|emulation] [OPTIONAL]
#     [TASK] [SIMD lanes...] [CU units...] [GROUP XxYxZ] [OPTIONS argument...])
#
# A target, built by default, that runs `ctrl fpga build`. The binaries go where executables do,
# unless OUTPUT_DIRECTORY says otherwise, and are installed in DESTINATION if that is given. With
# no FLAVOUR, the variables FPGA_EMULATION and FPGA_PROFILING decide, and emulation wins. A variant
# that the target built from an earlier source, and builds no more, is renamed to end in .stale.
function(ctrl_add_fpga_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NATIVE;OPTIONAL;TASK"
                        "OUTPUT_DIRECTORY;DESTINATION;NAME;VENDOR;BOARD;FLAVOUR;GROUP"
                        "SOURCES;KERNELS;INCLUDE_DIRECTORIES;DEFINES;SIMD;CU;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "ctrl_add_fpga_kernels(${target}) needs SOURCES, and knows nothing of "
                        "'${arg_UNPARSED_ARGUMENTS}'")
  endif()

  if(arg_FLAVOUR)
    string(TOLOWER "${arg_FLAVOUR}" flavour)
  elseif(FPGA_EMULATION)
    set(flavour emulation)
  elseif(FPGA_PROFILING)
    set(flavour profiling)
  else()
    set(flavour hardware)
  endif()
  if(NOT arg_OUTPUT_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  endif()
  get_filename_component(output "${arg_OUTPUT_DIRECTORY}" ABSOLUTE BASE_DIR ${CMAKE_CURRENT_BINARY_DIR})

  set(work ${CMAKE_CURRENT_BINARY_DIR}/${target}.dir)
  file(MAKE_DIRECTORY ${work})
  set(arguments --${flavour} --output ${output} --work ${work} --list ${work}/binaries.txt --retire)
  foreach(switch NATIVE OPTIONAL TASK)
    if(arg_${switch})
      string(TOLOWER --${switch} option)
      list(APPEND arguments ${option})
    endif()
  endforeach()
  foreach(key NAME VENDOR BOARD GROUP SIMD CU)
    string(TOLOWER --${key} option)
    foreach(value IN LISTS arg_${key})
      list(APPEND arguments ${option}=${value})
    endforeach()
  endforeach()
  list(TRANSFORM arg_KERNELS PREPEND --kernel=)
  list(TRANSFORM arg_DEFINES PREPEND -D)
  list(APPEND arg_INCLUDE_DIRECTORIES ${BOOST_HEADERS} ${ctrl_BOOST_HEADERS})
  list(REMOVE_ITEM arg_INCLUDE_DIRECTORIES "" ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES}
                                              ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
  list(TRANSFORM arg_INCLUDE_DIRECTORIES PREPEND -I)

  # It runs at every build, since only the command knows what a binary depends on: a file that has
  # merely been touched must not cost hours.
  add_custom_target(${target} ALL
                    COMMAND ctrl::cli fpga build ${arg_SOURCES} ${arguments} ${arg_KERNELS}
                            ${arg_DEFINES} ${arg_INCLUDE_DIRECTORIES} ${arg_OPTIONS}
                    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
                    COMMENT "Building the FPGA binaries of ${target}" VERBATIM)
  if(arg_DESTINATION)
    install(CODE "file(STRINGS [[${work}/binaries.txt]] binaries ENCODING UTF-8)
      get_filename_component(folder [[${arg_DESTINATION}]] ABSOLUTE BASE_DIR \"\${CMAKE_INSTALL_PREFIX}\")
      file(INSTALL \${binaries} DESTINATION \"\${folder}\")")
  endif()
endfunction()
