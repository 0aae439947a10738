# Compiles the source of kernels/ for the CPU, and links it into divgroup_tests alone.
find_package(Boost CONFIG QUIET COMPONENTS context)
if(DIVGROUP_NO_CUDA)
  set(reason "${DIVGROUP_NO_CUDA}")
else()
  find_package(CUDAToolkit REQUIRED)
  if(NOT CUDAToolkit_VERSION_MAJOR EQUAL 13 OR NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    set(reason "that needs GCC and the headers of CUDA 13")
  elseif(NOT TARGET Boost::context)
    set(reason "Boost.Context (libboost-context-dev) was not found")
  endif()
endif()
if(reason)
  message(STATUS "divgroup: the CUDA source will not be tested on the CPU, because ${reason}")
  add_library(cuda_on_cpu OBJECT unavailable.cpp)
  target_compile_definitions(cuda_on_cpu PRIVATE "REASON=\"${reason}\"")
  target_link_libraries(cuda_on_cpu PRIVATE divgroup_objects)
  target_link_libraries(divgroup_tests PRIVATE cuda_on_cpu)
  return()
endif()

get_target_property(sources divgroup_cuda SOURCES)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/kernels/)
file(GLOB_RECURSE tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/kernels/*_test.cpp)
add_library(cuda_on_cpu OBJECT ${sources} ${tests} cublas.cpp mma.cpp runtime.cpp threads.cpp)
list(FILTER sources INCLUDE REGEX "\\.cu$")
set_source_files_properties(${sources} PROPERTIES
  LANGUAGE CXX
  COMPILE_OPTIONS "-include;${CMAKE_CURRENT_SOURCE_DIR}/language.hpp;-fsanitize-sections=cuda_shared")

# The scheduler must be invisible to ThreadSanitizer, and tell it of the barriers.
string(COMPARE EQUAL "${DIVGROUP_SANITIZE}" thread tsan)
set_source_files_properties(threads.cpp PROPERTIES
  COMPILE_OPTIONS -fno-sanitize=thread
  COMPILE_DEFINITIONS CUDA_ON_CPU_TSAN=${tsan})

set_source_files_properties(${PROJECT_SOURCE_DIR}/kernels/runtime/blas.cpp PROPERTIES
  COMPILE_DEFINITIONS "dlopen=pretend_dlopen;dlsym=pretend_dlsym;dlerror=pretend_dlerror")

set_source_files_properties(mma.cpp PROPERTIES COMPILE_OPTIONS "-fno-sanitize=all;-O3")

list(GET CUDAToolkit_INCLUDE_DIRS 0 toolkit)
target_include_directories(cuda_on_cpu PRIVATE include ${PROJECT_SOURCE_DIR})
target_include_directories(cuda_on_cpu SYSTEM PRIVATE ${toolkit} ${toolkit}/cccl)
target_compile_definitions(cuda_on_cpu PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
target_compile_options(cuda_on_cpu PRIVATE -fno-strict-aliasing -Wno-unknown-pragmas)  # kernels load through int4
target_link_libraries(cuda_on_cpu PRIVATE divgroup_objects GTest::gmock PUBLIC Boost::context)
target_link_libraries(divgroup_tests PRIVATE cuda_on_cpu)
