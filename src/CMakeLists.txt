# What schedules farthest-first. The CUDA plug-in has a copy, as it uses no symbol of the library.
add_library(divgroup_rounds STATIC
  backend/order/batch.cpp
  backend/order/copies.cpp
  backend/order/rounds.cpp
  backend/order/schedule.cpp
  backend/order/standings.cpp
  backend/order/tree_shape.cpp
  support/thread_team.cpp
)
target_include_directories(divgroup_rounds PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(divgroup_rounds PUBLIC Threads::Threads)

# The library's code, which the tests and benchmarks link to reach its internals.
add_library(divgroup_objects OBJECT
  backend/cpu/coded_points.cpp
  backend/cpu/cpu_backend.cpp
  backend/cpu/cpu_multiplier.cpp
  backend/cpu/pick_list.cpp
  backend/cpu/row_tree.cpp
  backend/cpu/scan.cpp
  backend/cpu/shortlist.cpp
  backend/cpu/simd/kernels.cpp
  backend/cuda_loader.cpp
  backend/reference/plain_shortlist.cpp
  backend/reference/reference_backend.cpp
  backend/space.cpp

  columns/add_pass.cpp
  columns/column_loads.cpp
  columns/column_search.cpp
  columns/conditional.cpp
  columns/lightest_chooser.cpp
  columns/plain_chooser.cpp
  columns/sieve_chooser.cpp
  columns/tile_chooser.cpp
  columns/trades.cpp

  corpus/corpus_reader.cpp
  corpus/count.cpp
  corpus/count_neighbours.cpp
  corpus/for_each_chunk.cpp
  corpus/other_text.cpp
  corpus/repeats.cpp
  corpus/tokens.cpp

  devices/choose_backend.cpp
  devices/cross_check.cpp
  devices/devices.cpp

  distance/distance.cpp

  diverse/auction.cpp
  diverse/bands.cpp
  diverse/build_up.cpp
  diverse/clusters.cpp
  diverse/diverse.cpp
  diverse/group_sums.cpp
  diverse/layers.cpp
  diverse/passes.cpp
  diverse/vacancies.cpp

  encode/encode_corpus.cpp
  encode/encoder.cpp
  encode/line_writer.cpp
  encode/marian.cpp
  encode/toolkit_checks.cpp

  entropy/commit.cpp
  entropy/complete.cpp
  entropy/greedy.cpp
  entropy/measure.cpp
  entropy/partners.cpp
  entropy/rearrange.cpp
  entropy/search.cpp

  group/by_columns.cpp
  group/entropy_calls.cpp
  group/freeze.cpp
  group/group.cpp
  group/group_report.cpp
  group/keep_entropy.cpp
  group/methods.cpp
  group/pins.cpp
  group/sweep.cpp
  group/tabulate.cpp
  group/tabulate_files.cpp

  io/bare_matrix.cpp
  io/binary_vectors.cpp
  io/column_names.cpp
  io/counts_file.cpp
  io/format2.cpp
  io/grouping_file.cpp
  io/input_file.cpp
  io/line_reader.cpp
  io/npy_grouping.cpp
  io/npy_header.cpp
  io/npy_vectors.cpp
  io/order_file.cpp
  io/output_file.cpp
  io/pipe_watch.cpp
  io/safetensors.cpp
  io/signatures.cpp
  io/stored_file.cpp
  io/table_columns.cpp
  io/table_layout.cpp
  io/table_reader.cpp
  io/table_row.cpp
  io/table_shape.cpp
  io/text.cpp
  io/text_vectors.cpp
  io/unpacker.cpp
  io/vector_collector.cpp
  io/vector_layout.cpp
  io/vector_row.cpp
  io/vectors_file.cpp
  io/whole_number.cpp
  io/writers.cpp

  metrics/bigram_model.cpp
  metrics/corpus_metrics.cpp
  metrics/decoder.cpp
  metrics/evaluate.cpp
  metrics/group_sets.cpp
  metrics/grouping_metrics.cpp
  metrics/recovery.cpp
  metrics/source_balance.cpp
  metrics/text_reader.cpp

  random/random_groups.cpp

  report/evaluation_report.cpp
  report/figures.cpp
  report/html_report.cpp
  report/show.cpp
  report/svg_plots.cpp

  selection/admm.cpp
  selection/dips.cpp
  selection/dpp.cpp
  selection/edit_distance.cpp
  selection/select_lines.cpp
  selection/selector.cpp
  selection/similarity.cpp
  selection/ssr.cpp

  sizes/metaphone.cpp
  sizes/sizes.cpp

  support/names.cpp
  support/options.cpp
  support/sort_by_count.cpp

  vectors/join.cpp
  vectors/vectors.cpp

  vocabulary/count_table.cpp
  vocabulary/grouping.cpp
  vocabulary/merge.cpp
  vocabulary/pair_counter.cpp
  vocabulary/renumber.cpp
  vocabulary/sort_vocabulary.cpp
  vocabulary/tally.cpp
  vocabulary/token_ids.cpp
  vocabulary/vocabulary.cpp
  vocabulary/word_index.cpp
  vocabulary/words.cpp
)
target_include_directories(divgroup_objects PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_include_directories(divgroup_objects SYSTEM PUBLIC ${XXHASH_INCLUDE_DIR} ${UTF8PROC_INCLUDE_DIR}
  ${ZSTD_INCLUDE_DIR})
target_compile_definitions(divgroup_objects PUBLIC XXH_INLINE_ALL)
target_link_libraries(divgroup_objects PUBLIC
  fmt::fmt LibArchive::LibArchive ZLIB::ZLIB ${UTF8PROC_LIBRARY} ${ZSTD_LIBRARY} divgroup_rounds
  ${CMAKE_DL_LIBS})

target_link_libraries(divgroup_objects PRIVATE Eigen3::Eigen nlohmann_json::nlohmann_json)

include(backend/cpu/simd/kernels.cmake)
divgroup_add_kernels(divgroup_objects)

add_library(divgroup SHARED)
add_library(divgroup::divgroup ALIAS divgroup)
target_link_libraries(divgroup PRIVATE divgroup_objects)
target_include_directories(divgroup PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(divgroup PUBLIC cxx_std_20)
# Option structs grow between minor releases, so programs must then be compiled again.
set_target_properties(divgroup PROPERTIES
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_options(divgroup PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
