find_program(OCTAVE_CONFIG octave-config REQUIRED)
execute_process(COMMAND ${OCTAVE_CONFIG} -p OCTINCLUDEDIR OUTPUT_VARIABLE mex_headers
                OUTPUT_STRIP_TRAILING_WHITESPACE)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS gateway/*.c)
add_library(fusemat_gateway MODULE ${sources})
set_target_properties(fusemat_gateway PROPERTIES PREFIX "" SUFFIX .mex)
target_include_directories(fusemat_gateway PRIVATE gateway)
target_include_directories(fusemat_gateway SYSTEM PRIVATE ${mex_headers})
target_compile_definitions(fusemat_gateway PRIVATE _GNU_SOURCE)
# The interpreter's errors are C++ exceptions, which pass through the gateway.
target_compile_options(fusemat_gateway PRIVATE -fexceptions)
target_link_libraries(fusemat_gateway PRIVATE fusemat_static ${CMAKE_DL_LIBS} m)
target_link_options(fusemat_gateway PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)

include(${PROJECT_SOURCE_DIR}/cmake/OpenBLAS.cmake)
set(package ${CMAKE_CURRENT_BINARY_DIR}/fusemat)
string(TIMESTAMP today %Y-%m-%d)
configure_file(DESCRIPTION.in ${package}/DESCRIPTION @ONLY)
configure_file(${PROJECT_SOURCE_DIR}/LICENSE ${package}/COPYING COPYONLY)

# The first lays the package out, with inst/ ready for addpath. The second packs it for pkg install.
add_custom_target(
  octave_folder
  COMMAND ${CMAKE_COMMAND} -DPACKAGE=${package} -DGATEWAY=$<TARGET_FILE:fusemat_gateway>
          "-DOPENBLAS_FILES=${openblas_files}" -P ${CMAKE_CURRENT_SOURCE_DIR}/Package.cmake
  DEPENDS fusemat_gateway
  VERBATIM)
add_custom_target(
  octave_package
  COMMAND ${CMAKE_COMMAND} -E tar czf fusemat-${PROJECT_VERSION}.tar.gz fusemat
  DEPENDS octave_folder
  VERBATIM)
