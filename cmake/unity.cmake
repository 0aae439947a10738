# Reading the same headers for each small file would be half of the build, so the files of a folder
# are compiled as one. Setting CMAKE_UNITY_BUILD, either way, leaves the choice to CMake.
if(NOT PROJECT_IS_TOP_LEVEL OR DEFINED CMAKE_UNITY_BUILD)
  return()
endif()

# divgroup_join_by_folder(TARGET [ALONE_REGEX])
# Files with flags of their own stay alone too.
function(divgroup_join_by_folder target)
  if(NOT TARGET ${target})
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  get_target_property(base ${target} SOURCE_DIR)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  if(ARGC GREATER 1)
    list(FILTER sources EXCLUDE REGEX "${ARGV1}")
  endif()
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${base} NORMALIZE)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(REGEX REPLACE "^(tests/)?kernels/.*" kernels folder ${folder})  # they share CUDA's headers
    if(DIVGROUP_SANITIZE)  # speed matters less there, so units are larger
      string(REGEX REPLACE "^src/(commands|encode|io|report).*" edges folder ${folder})
      string(REGEX REPLACE "^(src/[^/]+)/.*" "\\1" folder ${folder})
    endif()
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# GCC inlines less in a large unit. So the SIMD loops, Eigen's, and the small functions that run for
# each row or token of a file keep units of their own.
set(alone "/simd/|/(dpp|line_writer|table_row|whole_number|word_index)\\.cpp$")
if(DIVGROUP_SANITIZE)
  set(alone /simd/)
  if(NOT DIVGROUP_FUZZ)  # optimising the readers and writers takes longer than their tests save
    set_source_files_properties(${PROJECT_BINARY_DIR}/src/CMakeFiles/divgroup_objects.dir/Unity/unity_edges_cxx.cxx
      TARGET_DIRECTORY divgroup_objects PROPERTIES COMPILE_OPTIONS -O0)
  endif()
endif()
divgroup_join_by_folder(divgroup_objects ${alone})
divgroup_join_by_folder(divgroup_cli)
divgroup_join_by_folder(divgroup_python)
divgroup_join_by_folder(divgroup_cuda)
divgroup_join_by_folder(cuda_on_cpu)

# CMake joins CUDA files only from version 3.31 on. nvcc reads the headers once for each architecture.
if(TARGET divgroup_cuda)
  get_target_property(kernels divgroup_cuda SOURCES)
  list(FILTER kernels INCLUDE REGEX "\\.cu$")
  list(TRANSFORM kernels PREPEND ${PROJECT_SOURCE_DIR}/kernels/)
  set_source_files_properties(${kernels} TARGET_DIRECTORY divgroup_cuda PROPERTIES HEADER_FILE_ONLY ON)
  list(JOIN kernels "\"\n#include \"" includes)
  set(joined ${PROJECT_BINARY_DIR}/kernels/kernels.cu)
  file(CONFIGURE OUTPUT ${joined} CONTENT "#include \"@includes@\"\n" @ONLY)
  target_sources(divgroup_cuda PRIVATE ${joined})
endif()
