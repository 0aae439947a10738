find_package(GTest QUIET)
divgroup_require(GTest_FOUND "GoogleTest" "libgtest-dev libgmock-dev")

add_executable(divgroup_tests
  support/backends.cpp
  support/files.cpp
  support/generators.cpp

  backend/farthest_first_test.cpp
  backend/scan_test.cpp

  io/counts_file_test.cpp
  io/grouping_file_test.cpp
  io/input_file_test.cpp
  io/npy_vectors_test.cpp
  io/output_file_test.cpp
  io/vectors_file_test.cpp
  io/writers_test.cpp
)
target_include_directories(divgroup_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(divgroup_tests PRIVATE divgroup_objects GTest::gmock GTest::gtest_main)
add_subdirectory(cuda_on_cpu)
add_test(NAME divgroup_tests COMMAND divgroup_tests)
