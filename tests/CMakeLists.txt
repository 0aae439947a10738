find_package(GTest QUIET)
divgroup_require(GTest_FOUND "GoogleTest" "libgtest-dev libgmock-dev")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp support/*.cpp)
list(FILTER sources EXCLUDE REGEX "^kernels/")  # cuda_on_cpu adds them if it can be built
list(REMOVE_DUPLICATES sources)
add_executable(divgroup_tests ${sources})
target_include_directories(divgroup_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(divgroup_tests PRIVATE divgroup_objects GTest::gmock GTest::gtest_main)
# GoogleTest's templates are slow to compile, and only the code under test needs optimising or UBSan.
set_target_properties(divgroup_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 24)
target_compile_options(divgroup_tests PRIVATE -O0 -fno-sanitize=undefined)
add_subdirectory(cuda_on_cpu)
foreach(shard 0 1)
  add_test(NAME divgroup_tests_${shard} COMMAND divgroup_tests)
  set_tests_properties(divgroup_tests_${shard} PROPERTIES
    ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${shard}")
endforeach()
