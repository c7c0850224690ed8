add_library(check STATIC check.c rendering.c)
target_link_libraries(check PUBLIC fusemat_static)
target_compile_definitions(check PUBLIC _GNU_SOURCE)
target_include_directories(check PUBLIC ${PROJECT_SOURCE_DIR}/src)

file(GLOB tests CONFIGURE_DEPENDS test_*.c)
if(FUSEMAT_SANITIZE)
  list(FILTER tests EXCLUDE REGEX /test_cuda_source[^/]*$) # their time goes to NVRTC
  set(test_failed_allocations_arguments --brief) # `make test-allocations` runs the rest
endif()
foreach(source IN LISTS tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE check)
  add_test(NAME ${name} COMMAND ${name} ${${name}_arguments})
endforeach()

# The linker sends the library's calls of these functions to the test.
function(wrap_functions target)
  list(TRANSFORM ARGN PREPEND LINKER:--wrap=)
  target_link_options(${target} PUBLIC ${ARGN})
endfunction()

foreach(name shortage stand_in workload)
  add_library(${name} OBJECT ${name}.c)
  target_link_libraries(${name} PUBLIC check)
endforeach()
wrap_functions(shortage malloc calloc realloc aligned_alloc strdup asprintf open_memstream mmap)
wrap_functions(stand_in dlopen dlsym dlinfo)
wrap_functions(test_driver_faults access)
target_link_libraries(test_driver_faults PRIVATE stand_in)
target_link_libraries(test_failed_allocations PRIVATE shortage stand_in workload)
target_link_libraries(test_held_batches PRIVATE shortage stand_in)
target_link_libraries(test_threads PRIVATE stand_in workload)
if(FUSEMAT_SANITIZE STREQUAL thread)
  add_test(NAME test_threads_stand_in COMMAND test_threads --stand-in)
elseif(NOT FUSEMAT_SANITIZE)
  add_test(NAME test_failed_allocations_stand_in COMMAND test_failed_allocations --stand-in)
  add_test(NAME test_failed_allocations_cold COMMAND test_failed_allocations --stand-in --cold gemm)
endif()

# test_threads under ThreadSanitizer. To be quick to build, it instruments only the schedule, the
# core and the files that share data between threads, and takes the rest from the library.
if(NOT FUSEMAT_SANITIZE)
  file(GLOB_RECURSE library_sources ${PROJECT_SOURCE_DIR}/src/*.c)
  foreach(source IN LISTS library_sources)
    file(STRINGS ${source} shares REGEX "[aA]tomic|pthread_|device_lock|kernel_table" LIMIT_COUNT 1)
    if(shares OR source MATCHES "/src/(core|schedule)/[^/]*$")
      list(APPEND instrumented ${source})
    endif()
  endforeach()
  add_executable(test_races test_threads.c stand_in.c workload.c ${instrumented})
  target_compile_options(test_races PRIVATE -fsanitize=thread -O0 -g1)
  target_link_options(test_races PRIVATE -fsanitize=thread)
  target_link_libraries(test_races PRIVATE check)
  set_target_properties(test_races PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # or they are linted twice
  wrap_functions(test_races dlopen dlsym dlinfo)
  add_test(NAME test_races COMMAND test_races)
  add_test(NAME test_races_stand_in COMMAND test_races --stand-in)
  set_tests_properties(test_races PROPERTIES ENVIRONMENT FUSEMAT_DEVICE=cpu)
endif()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(
  OUTPUT manual_blocks.inc
  COMMAND sed -n [[/^```c$/,/^```$/{/^```/!p}]] ${pages} > manual_blocks.inc
  DEPENDS ${pages}
  VERBATIM)
target_sources(test_docs PRIVATE manual_blocks.inc)
target_include_directories(test_docs PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# Built here for the warnings; test_install builds it against an installed copy, and runs it.
add_executable(estimate_pi ${PROJECT_SOURCE_DIR}/examples/estimate_pi.c)
target_link_libraries(estimate_pi PRIVATE fusemat)

# A plain program cannot link a sanitized library.
if(NOT FUSEMAT_SANITIZE)
  add_test(NAME test_install
           COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/test_install.sh ${CMAKE_COMMAND}
                   ${CMAKE_C_COMPILER} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
endif()
