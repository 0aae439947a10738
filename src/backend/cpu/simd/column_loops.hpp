#pragma once

#include <utility>

#include "backend/cpu/simd/lanes.hpp"

namespace divgroup::cpu {

/// The costs of backend/column_cost.hpp, a tile at a time. Each lane does the operations of
/// natural_log() and token_cost() in their order.
template <class Isa>
struct ColumnLoops : Lanes<Isa> {
  using Base = Lanes<Isa>;
  using Floats = typename Isa::Floats;
  using Doubles = typename VectorOf<double, sizeof(Floats)>::Type;
  using Bits = typename VectorOf<std::uint64_t, sizeof(Floats)>::Type;
  static constexpr std::size_t kWidth = sizeof(Floats) / sizeof(double);
  static constexpr std::size_t kParts = kTileGroups / kWidth;

  static Doubles get(const double* from) { return Base::template load<Doubles>(from); }

  /// Whether a comparison is false in every lane. A true lane reads as NaN.
  template <class Mask>
  static bool none(Mask mask) {
    return Isa::at_least(Floats(mask), Floats{}) == (1U << Base::kLanes) - 1;
  }

  /// For x of 1 or more.
  static Doubles log_of(Doubles x) {
    const Bits exponent = (Bits(x) - 0x3fe6a09e667f3bcd) >> 52;
    const auto mantissa = Doubles(Bits(x) - (exponent << 52));
    const Doubles power = Doubles(exponent | 0x4330000000000000) - 0x1p52;  // exact, as a cast is
    const Doubles z = (mantissa - 1) / (mantissa + 1);
    const Doubles w = z * z;
    const Doubles w2 = w * w;
    const Doubles odd =
        1.0 / 3 + w2 * (1.0 / 7 + w2 * (1.0 / 11 + w2 * (1.0 / 15 + w2 * (1.0 / 19))));
    const Doubles even =
        1.0 / 5 + w2 * (1.0 / 9 + w2 * (1.0 / 13 + w2 * (1.0 / 17 + w2 * (1.0 / 21))));
    return power * kLn2 + 2 * (z + z * (w * odd + w2 * even));
  }

  static Doubles raised(Doubles loads) { return loads > 0 ? loads : 1 - Doubles{}; }

  static double take_heights(const double* loads, std::size_t size, double base, double* heights) {
    double least = kPaddingLoad;
    for (std::size_t at = 0; at < size; at += kTileGroups)
      least = Base::lesser(least, least_of_tile(loads + at));
    const Doubles log_of_base = log_of(raised(base - Doubles{}));
    for (std::size_t at = 0; at < size; at += kWidth) {
      Base::store(heights + at, log_of(raised(get(loads + at))) - log_of_base);
    }
    return least;
  }

  /// What the costs of all counts share.
  struct Loaded {
    Doubles load;
    Doubles log;
    Doubles inverse;
  };

  static Loaded loaded(Doubles load) { return {load, log_of(raised(load)), 1 / raised(load)}; }

  static Doubles token_costs(double count, const Loaded& groups) {
    const auto [load, log, inverse] = groups;
    const Doubles x = count * inverse;
    const Doubles series = log + x * (1.0 / 2 + x * (-1.0 / 6 + x * (1.0 / 12)));
    if (none(x > kSeriesRatio)) return series;
    return x <= kSeriesRatio
               ? series
               : ((load + count) * log_of(load + count) - load * log) * (1 / count) - 1;
  }

  template <std::size_t... kLane>
  static Doubles gather(const double* from, const std::uint32_t* places,
                        std::index_sequence<kLane...>) {
    return Doubles{from[places[kLane]]...};
  }

  static void costs_of_groups(const LoadsView& view, const Term* terms, std::size_t size,
                              const std::uint32_t* groups, std::size_t count, double* costs) {
    for (std::size_t at = 0; at < count; at += kWidth) {
      std::uint32_t some[kWidth];
      for (std::size_t lane = 0; lane < kWidth; ++lane)
        some[lane] = groups[Base::lesser(at + lane, count - 1)];
      Doubles sum = {};
      for (const Term* term = terms; term != terms + size; ++term) {
        const auto tokens = static_cast<double>(static_cast<std::int64_t>(term->count));
        const Doubles loads = gather(view.loads + term->column * view.stride, some,
                                     std::make_index_sequence<kWidth>());
        sum += view.weights[term->column] * tokens * token_costs(tokens, loaded(loads));
      }
      for (std::size_t lane = 0; lane < kWidth; ++lane)
        costs[Base::lesser(at + lane, count - 1)] = sum[lane];
    }
  }

  static std::uint64_t cheapest_lanes(const double* costs, std::size_t size, std::size_t count) {
    Bits first = {};
    for (std::size_t lane = 0; lane < kWidth; ++lane) first[lane] = lane;
    Bits chosen = {};
    for (std::size_t at = 0; at < size; at += kWidth) {
      const Doubles own = get(costs + at);
      const Bits places = first + at;
      Bits before = {};
      for (std::size_t other = 0; other < size; ++other) {
        before -= Bits(other < places ? costs[other] <= own : costs[other] < own);
      }
      chosen |= before < count ? (Bits{} + 1) << places : Bits{};
    }
    std::uint64_t lanes = 0;
    for (std::size_t lane = 0; lane < kWidth; ++lane) lanes |= chosen[lane];
    return lanes & ((std::uint64_t{1} << size) - 1);
  }

  [[gnu::noinline]] static bool look_up_each(const double* table, const std::uint8_t* small,
                                             double* costs) {
    std::uint8_t most = 0;
    for (std::size_t lane = 0; lane < kTileGroups; ++lane) most = Base::greater(most, small[lane]);
    if (most == kSmallLoads) return false;
#pragma GCC unroll 32
    for (std::size_t lane = 0; lane < kTileGroups; ++lane) costs[lane] = table[small[lane]];
    return true;
  }

  /// Writes token_cost() for a tile of a column, if the table has it all.
  static bool look_up_costs(const LoadsView& view, std::size_t cell, std::uint64_t tokens,
                            double* costs) {
    if (tokens >= kSmallCounts) return false;
    const double* table = view.small_costs + tokens * kSmallLoads;
    if constexpr (requires { &Isa::look_up; }) {
      if (Isa::look_up(table, kSmallLoads, view.small + cell, costs)) return true;
    }
    return look_up_each(table, view.small + cell, costs);
  }

  [[gnu::noinline]] static void load_tile(const double* loads, Loaded (&tile)[kParts]) {
    for (std::size_t part = 0; part < kParts; ++part)
      tile[part] = loaded(get(loads + part * kWidth));
  }

  [[gnu::noinline]] static void work_out_costs(const Loaded (&tile)[kParts], std::uint64_t tokens,
                                               double* costs) {
    const auto count = static_cast<double>(tokens);
    for (std::size_t part = 0; part < kParts; ++part)
      Base::store(costs + part * kWidth, token_costs(count, tile[part]));
  }

  static double least(const Doubles (&parts)[kParts]) {
    Doubles lanes = parts[0];
    for (std::size_t part = 1; part < kParts; ++part) lanes = Base::lesser(lanes, parts[part]);
    if constexpr (kWidth == 8) {
      lanes = Base::lesser(lanes, __builtin_shufflevector(lanes, lanes, 4, 5, 6, 7, 0, 1, 2, 3));
      lanes = Base::lesser(lanes, __builtin_shufflevector(lanes, lanes, 2, 3, 0, 1, 6, 7, 4, 5));
    } else if constexpr (kWidth == 4) {
      lanes = Base::lesser(lanes, __builtin_shufflevector(lanes, lanes, 2, 3, 0, 1));
    }
    return Base::lesser(lanes[0], lanes[1]);
  }

  static double tile_costs(const LoadsView& view, const Term* terms, std::size_t size,
                           std::size_t tile, double* costs) {
    Doubles sums[kParts] = {};
    for (const Term* term = terms; term != terms + size; ++term) {
      const std::size_t cell = term->column * view.stride + tile * kTileGroups;
      const auto count = static_cast<double>(static_cast<std::int64_t>(term->count));
      const double weight = view.weights[term->column] * count;
      if (!look_up_costs(view, cell, term->count, costs)) {
        Loaded groups[kParts];
        load_tile(view.loads + cell, groups);
        work_out_costs(groups, term->count, costs);
      }
      for (std::size_t part = 0; part < kParts; ++part)
        sums[part] += weight * get(costs + part * kWidth);
    }
    for (std::size_t part = 0; part < kParts; ++part)
      Base::store(costs + part * kWidth, sums[part]);
    return least(sums);
  }

  static double least_of_tile(const double* costs) {
    Doubles parts[kParts];
    for (std::size_t part = 0; part < kParts; ++part) parts[part] = get(costs + part * kWidth);
    return least(parts);
  }

  static std::uint64_t find_in_tile(const double* costs, double cost) {
    std::uint64_t other = 0;  // two bits for each lane
    for (std::size_t at = 0; at < kTileGroups; at += kWidth) {
      other |= std::uint64_t{Isa::at_least(Floats(get(costs + at) == cost), Floats{})} << 2 * at;
    }
    return ~other & 0x5555555555555555;
  }

  static void least_costs_in_tile(const LoadsView& view, const RowBatch& batch, std::size_t tile,
                                  double* scratch, double* least_costs) {
    Loaded groups[kParts] = {};  // a column's terms come together, and share these
    std::size_t loaded_cell = SIZE_MAX;
    for (std::size_t index = 0; index < batch.term_count; ++index) {
      const Term& term = batch.terms[index];
      const std::size_t cell = term.column * view.stride + tile * kTileGroups;
      __builtin_prefetch(view.small + cell +
                         4 * kTileGroups);  // too many streams for the processor
      double* costs = scratch + index * kTileGroups;
      if (look_up_costs(view, cell, term.count, costs)) continue;
      if (cell != loaded_cell) load_tile(view.loads + cell, groups);
      loaded_cell = cell;
      work_out_costs(groups, term.count, costs);
    }
    // A pass of its own, since a vector's load would wait for the single values just stored.
    for (std::size_t index = 0; index < batch.term_count; ++index) {
      const Term& term = batch.terms[index];
      const double weight =
          view.weights[term.column] * static_cast<double>(static_cast<std::int64_t>(term.count));
      double* costs = scratch + index * kTileGroups;
      for (std::size_t at = 0; at < kTileGroups; at += kWidth)
        Base::store(costs + at, weight * get(costs + at));
    }
    const std::size_t tiles = view.stride / kTileGroups;
    for (std::size_t row = 0, at = 0; row < batch.rows; ++row) {
      Doubles sums[kParts] = {};
      for (; at < batch.ends[row]; ++at) {
        const double* costs = scratch + std::size_t{batch.term_of[at]} * kTileGroups;
        for (std::size_t part = 0; part < kParts; ++part) sums[part] += get(costs + part * kWidth);
      }
      least_costs[row * tiles + tile] = least(sums);
    }
  }
};

}  // namespace divgroup::cpu
