cmake_minimum_required(VERSION 3.22)
project(divgroup VERSION 0.3.0 LANGUAGES CXX
  DESCRIPTION "Splits a vocabulary into groups of dissimilar words")

option(DIVGROUP_CUDA "Build the CUDA plug-in if nvcc is found" ON)
set(DIVGROUP_GPUS all CACHE STRING
  "The GPUs to build the plug-in for: all, none, or compute capabilities such as 8.6;9.0")
option(DIVGROUP_PYTHON "Build the Python package; pip turns this on" OFF)
option(DIVGROUP_TESTS "Build the tests" OFF)
option(DIVGROUP_BENCHMARKS "Build the benchmarks" OFF)
option(DIVGROUP_FUZZ "Build the fuzz targets, with Clang; tools/fuzz.sh runs them" OFF)
set(DIVGROUP_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

# The program, the library and the plug-in land side by side.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/settings.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(src)
add_subdirectory(kernels)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(tools/cli)
  include(cmake/install.cmake)
elseif(TARGET divgroup_cuda)
  add_dependencies(divgroup divgroup_cuda)  # nothing links the plug-in, so nothing else asks for it
endif()
if(DIVGROUP_PYTHON)
  add_subdirectory(python)
endif()
if(DIVGROUP_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(DIVGROUP_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
if(DIVGROUP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/unity.cmake)
