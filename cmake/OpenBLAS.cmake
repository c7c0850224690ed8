# Sets openblas_files to the libraries and licences of scipy-openblas32, for a package to carry.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)

# The package is found but not imported, since importing it loads the library.
execute_process(
  COMMAND ${Python_EXECUTABLE} -c [[
from importlib.metadata import distributions
for package in distributions(name="scipy-openblas32"):
    print(";".join(str(file.locate()) for file in package.files), end="")
    break
]]
  OUTPUT_VARIABLE openblas_files
  RESULT_VARIABLE search_failed)
if(search_failed)
  message(FATAL_ERROR "Could not list the files of scipy-openblas32")
elseif(openblas_files)
  # Some versions have libgfortran and libquadmath beside OpenBLAS.
  list(FILTER openblas_files INCLUDE REGEX "/(lib[^/]*\\.so[.0-9]*|LICENSE[^/]*)$")
else()
  message(STATUS "scipy-openblas32 is absent: the system's OpenBLAS will be used at run time")
endif()
