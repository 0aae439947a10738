find_package(benchmark QUIET)
divgroup_require(benchmark_FOUND "Google Benchmark" libbenchmark-dev)

add_executable(divgroup_bench harness.cpp jobs.cpp)
target_include_directories(divgroup_bench PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(divgroup_bench PRIVATE divgroup benchmark::benchmark fmt::fmt)
