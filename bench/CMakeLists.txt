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

set(tile_chooser _ZN8divgroup17make_tile_chooserERKNS_11ColumnLoadsERKNS_3cpu7KernelsERKNS_9ScreeningE)
add_executable(divgroup_context_work context_work.cpp ../kernels/grouping/tile_words.cpp)
target_include_directories(divgroup_context_work PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(divgroup_context_work PRIVATE TILE_CHOOSER="${tile_chooser}")
target_link_libraries(divgroup_context_work PRIVATE divgroup_objects)
target_link_options(divgroup_context_work PRIVATE LINKER:--wrap=${tile_chooser})

add_executable(divgroup_gpu_schedule gpu_schedule.cpp)
target_include_directories(divgroup_gpu_schedule PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(divgroup_gpu_schedule PRIVATE divgroup_objects)
