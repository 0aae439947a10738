# The CUDA plug-in. Without a suitable toolkit it is left out, and DIVGROUP_NO_CUDA says why.
function(divgroup_without_cuda reason)
  message(STATUS "divgroup: building without the CUDA plug-in, because ${reason}")
  set(DIVGROUP_NO_CUDA "${reason}" CACHE INTERNAL "")
endfunction()
unset(DIVGROUP_NO_CUDA CACHE)

if(NOT DIVGROUP_CUDA)
  divgroup_without_cuda("DIVGROUP_CUDA is off")
  return()
endif()
if(DIVGROUP_GPUS STREQUAL none)
  divgroup_without_cuda("DIVGROUP_GPUS is none")
  return()
endif()

find_program(CMAKE_CUDA_COMPILER NAMES $ENV{CUDACXX} nvcc
  HINTS ${CUDAToolkit_ROOT}/bin $ENV{CUDAToolkit_ROOT}/bin PATHS /usr/local/cuda/bin)
if(NOT CMAKE_CUDA_COMPILER)
  divgroup_without_cuda("nvcc was not found")
  return()
endif()

execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE banner ERROR_QUIET)
string(REGEX MATCH "release ([0-9.]+)" release "${banner}")
set(nvcc_version "${CMAKE_MATCH_1}")
if(NOT nvcc_version VERSION_GREATER_EQUAL 12)
  divgroup_without_cuda("C++20 needs nvcc 12 or later, and this is nvcc ${nvcc_version}")
  return()
endif()

# Machine code runs on later GPUs of the same major version. The driver compiles for all the others
# from the PTX of 7.5.
set(all_code 75-virtual 75-real 80-real 90-real)
if(nvcc_version VERSION_LESS 13)
  list(PREPEND all_code 70-real)
endif()
if(nvcc_version VERSION_GREATER_EQUAL 12.8)
  list(APPEND all_code 100-real 120-real)
endif()

# Keeps the code that each of DIVGROUP_GPUS would pick from a build for all: the last that it runs.
function(divgroup_keep_code_for_gpus list)
  set(kept "")
  foreach(gpu IN LISTS DIVGROUP_GPUS)
    if(NOT gpu MATCHES "^([0-9]+)\\.([0-9])$")
      message(FATAL_ERROR "DIVGROUP_GPUS takes all, none, or compute capabilities such as 8.6, not ${gpu}")
    endif()
    set(major ${CMAKE_MATCH_1})
    set(capability ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
    set(best "")
    foreach(code IN LISTS ${list})
      string(REGEX MATCH "^[0-9]+" needs ${code})
      if(needs LESS_EQUAL capability AND code MATCHES "^${major}.-|virtual")
        set(best ${code})
      endif()
    endforeach()
    list(APPEND kept ${best})
  endforeach()
  list(REMOVE_DUPLICATES kept)
  set(${list} "${kept}" PARENT_SCOPE)
endfunction()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES ${all_code})
  if(NOT DIVGROUP_GPUS STREQUAL all)
    divgroup_keep_code_for_gpus(CMAKE_CUDA_ARCHITECTURES)
  endif()
  if(NOT CMAKE_CUDA_ARCHITECTURES)
    divgroup_without_cuda("compute capability ${DIVGROUP_GPUS} is too old for it with nvcc ${nvcc_version}")
    return()
  endif()
endif()

# nvcc refuses a host compiler newer than it knows, which must not stop the rest of the build.
set(probe ${CMAKE_CURRENT_BINARY_DIR}/probe.cu)
file(WRITE ${probe} "#include <cublas_v2.h>\n#include <span>\n")
if(DEFINED ENV{CUDAHOSTCXX})
  set(host_compiler -ccbin $ENV{CUDAHOSTCXX})
elseif(CMAKE_CUDA_HOST_COMPILER)
  set(host_compiler -ccbin ${CMAKE_CUDA_HOST_COMPILER})
endif()
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} ${host_compiler} -std=c++20 -E ${probe}
  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE complaint)
if(failed)
  message(STATUS "${complaint}")
  divgroup_without_cuda("nvcc lacks cuBLAS or a host compiler that it supports")
  return()
endif()

enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.cu)
add_library(divgroup_cuda MODULE ${sources})
target_include_directories(divgroup_cuda PRIVATE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(divgroup_cuda PRIVATE divgroup_threads CUDA::cudart_static ${CMAKE_DL_LIBS})

# cuBLAS is loaded only when it is needed, and then also looked for here.
cmake_path(GET CUDA_cublas_LIBRARY PARENT_PATH cublas_folder)
set(DIVGROUP_CUBLAS_FOLDER ${cublas_folder} CACHE INTERNAL "")

# CMake before 3.25.2 does not know nvcc's flag for C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set_target_properties(divgroup_cuda PROPERTIES
  CUDA_STANDARD 20
  CUDA_VISIBILITY_PRESET hidden
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_options(divgroup_cuda PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;-Xcompiler=-ffp-contract=off;-Xptxas=-warn-spills>")
target_link_options(divgroup_cuda PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--no-undefined)

if(DIVGROUP_BENCHMARKS)
  include(${PROJECT_SOURCE_DIR}/bench/gpu/target.cmake)
endif()
