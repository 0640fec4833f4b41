# cmake -DRULE=write-after-read -DFROM=rules.cpp -DTO=copy.cpp -P break_rule.cmake
#
# Copies the dependency rules without the statements whose comment names RULE.
file(READ ${FROM} rules)
string(REPLACE "-" " " comment ${RULE})
string(REGEX REPLACE "[^\n]*; // ${comment}\n" "{}\n" broken "${rules}")
if(broken STREQUAL rules)
  message(FATAL_ERROR "No statement of ${FROM} ends in the comment \"// ${comment}\"")
endif()
file(WRITE ${TO} "${broken}")
