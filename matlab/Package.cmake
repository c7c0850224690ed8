# A script that lays out the package in PACKAGE: the written files, a method for each row of the
# tables, the gateway and OpenBLAS.
set(inst ${PACKAGE}/inst)
file(REMOVE_RECURSE ${inst})
file(COPY ${CMAKE_CURRENT_LIST_DIR}/toolbox/ ${GATEWAY} DESTINATION ${inst})
file(COPY ${OPENBLAS_FILES} DESTINATION ${inst}/openblas)

file(GLOB tables ${CMAKE_CURRENT_LIST_DIR}/gateway/tables/*.def)
foreach(table IN LISTS tables)
  file(STRINGS ${table} rows REGEX "^[A-Z]+\\(")
  list(FILTER rows EXCLUDE REGEX "^PRIVATE")
  foreach(row IN LISTS rows)
    string(REGEX MATCH "^([A-Z]+)\\(([A-Za-z0-9_]+)" match "${row}")
    set(name ${CMAKE_MATCH_2})
    if(EXISTS ${inst}/@gpuArray/${name}.m)
      message(FATAL_ERROR "gpuArray has two methods named ${name}")
    endif()
    configure_file(${CMAKE_CURRENT_LIST_DIR}/templates/${CMAKE_MATCH_1}.m.in
                   ${inst}/@gpuArray/${name}.m @ONLY)
  endforeach()
endforeach()

# The opt-in folder has a wrapper for each METHOD that creates an array. It lies under private/,
# since pkg install puts every other folder on the path for a moment.
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/gateway/tables/creation.def rows REGEX "^METHOD")
foreach(row IN LISTS rows)
  string(REGEX REPLACE "^METHOD\\(([A-Za-z]+).*" "\\1" name "${row}")
  set(host builtin)
  if(name STREQUAL randi) # Octave's is a file
    set(host fusemat.behind_wrapper)
  endif()
  configure_file(${CMAKE_CURRENT_LIST_DIR}/templates/WRAPPER.m.in
                 ${inst}/private/wrappers/${name}.m @ONLY)
endforeach()

# Within arrayfun an element has the element-wise methods, the questions of its class, and those
# that on_elements.m translates or refuses.
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/gateway/tables/elementwise.def names
     REGEX "^(BINARY|METHOD|SEVERAL|GENERAL)")
list(TRANSFORM names REPLACE "^[A-Z]+\\(([A-Za-z0-9_]+).*" "\\1")
foreach(name IN LISTS names ITEMS isreal iscomplex isfloat isinteger islogical isbool isnumeric class
        underlyingType mtimes mrdivide mldivide mpower transpose ctranspose any all min max horzcat vertcat
        cat colon subsasgn subsindex isequal isequaln)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/templates/ELEMENT.m.in
                 ${inst}/@fusemat_element/${name}.m @ONLY)
endforeach()
