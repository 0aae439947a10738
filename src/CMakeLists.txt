# The library's code, which the tests and benchmarks link to reach its internals.
add_library(divgroup_objects OBJECT
  backend/reference/reference_backend.cpp

  entropy/partners.cpp

  support/sort_by_count.cpp
  support/thread_team.cpp

  vectors/vectors.cpp

  vocabulary/grouping.cpp
  vocabulary/vocabulary.cpp
  vocabulary/word_index.cpp
  vocabulary/words.cpp

  io/input_file.cpp
)
target_include_directories(divgroup_objects PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_include_directories(divgroup_objects SYSTEM PUBLIC ${XXHASH_INCLUDE_DIR})
target_compile_definitions(divgroup_objects PUBLIC XXH_INLINE_ALL)
target_link_libraries(divgroup_objects PUBLIC
  fmt::fmt LibArchive::LibArchive Threads::Threads ${CMAKE_DL_LIBS})

add_library(divgroup SHARED)
add_library(divgroup::divgroup ALIAS divgroup)
target_link_libraries(divgroup PRIVATE divgroup_objects)
target_include_directories(divgroup PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(divgroup PUBLIC cxx_std_20)
