# The CPU back end and its tests alone, which need no compiled third-party library, so that
# tools/test_arm.sh can cross-compile them.
cmake_minimum_required(VERSION 3.22)
project(divgroup_arm_tests VERSION 0 LANGUAGES CXX)
set(root ${PROJECT_SOURCE_DIR}/../..)
set(gtest /usr/src/googletest/googletest)
include(${root}/cmake/settings.cmake)

file(GLOB sources ${root}/src/backend/cpu/*.cpp ${root}/src/backend/reference/*.cpp
  ${root}/src/sampling/farthest_first/*.cpp ${root}/tests/backend/cpu/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(coreset|cross_check|resolution)\\.cpp$")
add_executable(arm_tests
  ${sources}
  ${root}/src/backend/cpu/simd/kernels.cpp
  ${root}/src/backend/space.cpp
  ${root}/src/data/vectors.cpp
  ${root}/src/data/word_index.cpp
  ${root}/src/data/words.cpp
  ${root}/src/grouping/entropy/one_column/partners.cpp
  ${root}/src/support/sort_by_count.cpp
  ${root}/src/support/thread_team.cpp
  ${root}/tests/sampling/farthest_first/pruning_test.cpp
  ${root}/tests/support/generators.cpp
  ${gtest}/src/gtest-all.cc
  ${gtest}/src/gtest_main.cc
)
include(${root}/src/backend/cpu/simd/kernels.cmake)
divgroup_add_kernels(arm_tests)
target_include_directories(arm_tests PRIVATE ${root} ${root}/include ${root}/src ${gtest} ${gtest}/include)
target_compile_definitions(arm_tests PRIVATE FMT_HEADER_ONLY XXH_INLINE_ALL)
# Leaves out the functions that no test calls, some of which quote words through utf8proc.
target_compile_options(arm_tests PRIVATE -ffunction-sections)
target_link_options(arm_tests PRIVATE -Wl,--gc-sections)
