#pragma once

#include "backend/cpu/simd/ball_loops.hpp"
#include "backend/cpu/simd/cloud_loops.hpp"
#include "backend/cpu/simd/column_loops.hpp"
#include "backend/cpu/simd/neighbour_loops.hpp"
#include "backend/cpu/simd/row_loops.hpp"
#include "backend/cpu/simd/shortlist_loops.hpp"
#include "backend/cpu/simd/sieve_loops.hpp"
#include "backend/cpu/simd/stored_loops.hpp"
#include "backend/cpu/simd/sum_loops.hpp"
#include "backend/cpu/simd/token_loops.hpp"

namespace divgroup::cpu {

template <class Isa>
consteval DirectKernels direct_kernels_for() {
  using Loops = StoredLoops<Isa>;
  using enum Stored;
  return {
      .step = Loops::kStep,
      .products = {Loops::template meet<kFloat16, false>, Loops::template meet<kBfloat16, false>,
                   Loops::template meet<kFloat32, false>, Loops::template meet<kInt32, false>},
      .squared_distances = {Loops::template meet<kFloat16, true>,
                            Loops::template meet<kBfloat16, true>,
                            Loops::template meet<kFloat32, true>,
                            Loops::template meet<kInt32, true>},
      .directions = {Loops::template direct<NumberType::kFloat16>,
                     Loops::template direct<NumberType::kBfloat16>,
                     Loops::template direct<NumberType::kFloat32>,
                     Loops::template direct<NumberType::kFloat64>},
      .pick_in_cloud = CloudLoops<Isa>::pick};
}

/// All the loops of an instruction set, which lanes.hpp describes.
template <class Isa>
consteval Kernels kernels_for(const char* name) {
  return {.name = name,
          .code_offset = Isa::kCodeOffset,
          .order = {.run_quads = Lanes<Isa>::kRunQuads,
                    .shift = RowLoops<Isa>::shift,
                    .encode = RowLoops<Isa>::encode,
                    .pack = BallLoops<Isa>::pack,
                    .touch_each = BallLoops<Isa>::touch_each,
                    .touch_sets = BallLoops<Isa>::touch_sets,
                    .touch_again = BallLoops<Isa>::touched,
                    .project = RowLoops<Isa>::project,
                    .blend = RowLoops<Isa>::blend,
                    .cosine_gap = RowLoops<Isa>::cosine_gap,
                    .euclidean_gap = RowLoops<Isa>::euclidean_gap},
          .columns = {.take_heights = ColumnLoops<Isa>::take_heights,
                      .estimate = SieveLoops<Isa>::estimate,
                      .bound_rank = SieveLoops<Isa>::bound_rank,
                      .keep_up_to = SieveLoops<Isa>::keep_up_to,
                      .rank_kept = SieveLoops<Isa>::rank_kept,
                      .costs_of_groups = ColumnLoops<Isa>::costs_of_groups,
                      .cheapest_lanes = ColumnLoops<Isa>::cheapest_lanes,
                      .tile_costs = ColumnLoops<Isa>::tile_costs,
                      .least_of_tile = ColumnLoops<Isa>::least_of_tile,
                      .find_in_tile = ColumnLoops<Isa>::find_in_tile,
                      .least_costs_in_tile = ColumnLoops<Isa>::least_costs_in_tile},
          .diverse = {.load_word = ShortlistLoops<Isa>::load_word,
                      .load_vacancy = ShortlistLoops<Isa>::load_vacancy,
                      .encode = ShortlistLoops<Isa>::encode,
                      .code_product = ShortlistLoops<Isa>::code_product,
                      .list = ShortlistLoops<Isa>::list,
                      .add = SumLoops<Isa>::add,
                      .replace = SumLoops<Isa>::replace,
                      .cosines_lost = SumLoops<Isa>::cosines_lost,
                      .along = SumLoops<Isa>::along,
                      .add_times = SumLoops<Isa>::add_times},
          .neighbours = {.load_point = NeighbourLoops<Isa>::load_point,
                         .add_codes = NeighbourLoops<Isa>::add_codes,
                         .meet_codes = NeighbourLoops<Isa>::template meet_codes<>,
                         .meet_floats = NeighbourLoops<Isa>::meet_floats,
                         .list_least = NeighbourLoops<Isa>::list_least},
          .tokens = {.multiply = TokenLoops<Isa>::multiply, .raise = TokenLoops<Isa>::raise},
          .direct = direct_kernels_for<Isa>()};
}

}  // namespace divgroup::cpu
