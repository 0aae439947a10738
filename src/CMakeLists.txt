# The CUDA plug-in has a copy of this, as it uses no symbol of the library.
add_library(divgroup_threads STATIC support/thread_team.cpp)
target_include_directories(divgroup_threads PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(divgroup_threads PUBLIC Threads::Threads)

# The library's code, which the tests and benchmarks link to reach its internals.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources support/sized_new.cpp support/thread_team.cpp)
list(FILTER sources EXCLUDE REGEX "/simd/")  # kernels.cmake adds those that suit the processor
add_library(divgroup_objects OBJECT ${sources} backend/cpu/simd/kernels.cpp)
target_include_directories(divgroup_objects PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_include_directories(divgroup_objects SYSTEM PUBLIC ${XXHASH_INCLUDE_DIR} ${UTF8PROC_INCLUDE_DIR}
  ${ZSTD_INCLUDE_DIR})
target_compile_definitions(divgroup_objects PUBLIC XXH_INLINE_ALL)
target_link_libraries(divgroup_objects PUBLIC
  fmt::fmt LibArchive::LibArchive ZLIB::ZLIB ${UTF8PROC_LIBRARY} ${ZSTD_LIBRARY} divgroup_threads
  ${CMAKE_DL_LIBS})

target_link_libraries(divgroup_objects PRIVATE Eigen3::Eigen nlohmann_json::nlohmann_json)

include(backend/cpu/simd/kernels.cmake)
divgroup_add_kernels(divgroup_objects)

add_library(divgroup SHARED support/sized_new.cpp)
target_link_options(divgroup PRIVATE LINKER:--wrap=_Znwm,--wrap=_Znam,--wrap=_ZnwmSt11align_val_t)
add_library(divgroup::divgroup ALIAS divgroup)
target_link_libraries(divgroup PRIVATE divgroup_objects)
target_include_directories(divgroup PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(divgroup PUBLIC cxx_std_20)
# Option structs grow between minor releases, so programs must then be compiled again.
set_target_properties(divgroup PROPERTIES
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_options(divgroup PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
