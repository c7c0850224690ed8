find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ext/*.c)
Python_add_library(_core MODULE WITH_SOABI ${sources})
target_include_directories(_core PRIVATE ext)
target_link_libraries(_core PRIVATE fusemat_static)
# The core's functions stay private, so that another copy of it in the process cannot replace them.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS _core LIBRARY DESTINATION fusemat COMPONENT python)

include(${PROJECT_SOURCE_DIR}/cmake/OpenBLAS.cmake)
install(FILES ${openblas_files} DESTINATION fusemat/openblas COMPONENT python)
