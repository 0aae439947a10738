find_package(benchmark QUIET)
divgroup_require(benchmark_FOUND "Google Benchmark" libbenchmark-dev)

add_executable(divgroup_bench harness.cpp jobs.cpp)
target_include_directories(divgroup_bench PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(divgroup_bench PRIVATE divgroup benchmark::benchmark fmt::fmt)

set(thread_team_run _ZN8divgroup10ThreadTeam3runEmRKSt8functionIFvmjEE)
add_executable(divgroup_serial_share serial_share.cpp)
target_compile_definitions(divgroup_serial_share PRIVATE THREAD_TEAM_RUN="${thread_team_run}")
target_link_libraries(divgroup_serial_share PRIVATE divgroup_objects)
target_link_options(divgroup_serial_share PRIVATE LINKER:--wrap=${thread_team_run})
