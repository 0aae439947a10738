find_package(GTest QUIET)
divgroup_require(GTest_FOUND "GoogleTest" "libgtest-dev libgmock-dev")

add_executable(divgroup_tests
  support/backends.cpp
  support/files.cpp
  support/generators.cpp
  support/required.cpp

  backend/ball_test.cpp
  backend/cpu_test.cpp
  backend/farthest_first_test.cpp
  backend/pruning_test.cpp
  backend/real_gpu_test.cpp
  backend/scan_test.cpp
  backend/shortlist_test.cpp
  columns/costs_test.cpp
  columns/search_test.cpp
  corpus/count_test.cpp
  devices/choose_backend_test.cpp
  distance/coreset_test.cpp
  distance/distance_test.cpp
  diverse/diverse_test.cpp
  encode/encode_test.cpp
  entropy/operations_test.cpp
  entropy/search_test.cpp
  group/freeze_test.cpp
  group/group_test.cpp
  metrics/evaluate_test.cpp
  metrics/recovery_test.cpp
  random/random_groups_test.cpp
  selection/select_test.cpp
  sizes/metaphone_test.cpp
  support/required_test.cpp
  support/thread_team_test.cpp
  support/values_test.cpp
  vectors/vectors_test.cpp
  vocabulary/neighbours_test.cpp
  vocabulary/vocabulary_test.cpp

  io/counts_file_test.cpp
  io/grouping_file_test.cpp
  io/input_file_test.cpp
  io/npy_vectors_test.cpp
  io/output_file_test.cpp
  io/pipe_test.cpp
  io/vectors_file_test.cpp
  io/writers_test.cpp
)
target_include_directories(divgroup_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(divgroup_tests PRIVATE divgroup_objects GTest::gmock GTest::gtest_main)
# GoogleTest's templates are slow to compile, and only the code under test needs optimising.
set_target_properties(divgroup_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
target_compile_options(divgroup_tests PRIVATE -O0)
add_subdirectory(cuda_on_cpu)
foreach(shard 0 1)
  add_test(NAME divgroup_tests_${shard} COMMAND divgroup_tests)
  set_tests_properties(divgroup_tests_${shard} PROPERTIES
    ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${shard}")
endforeach()
