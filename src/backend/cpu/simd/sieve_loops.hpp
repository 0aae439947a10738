#pragma once

#include "backend/cpu/simd/lanes.hpp"

namespace divgroup::cpu {

/// The single-precision loops of grouping/entropy/many_columns/sieve_chooser.cpp. Sizes are whole
/// tiles.
template <class Isa>
struct SieveLoops : Lanes<Isa> {
  using Base = Lanes<Isa>;
  using Floats = typename Isa::Floats;
  using Ints = typename Isa::Ints;
  using Base::kLanes;
  static constexpr std::size_t kParts = kTileGroups / kLanes;

  static Floats get(const float* from) { return Base::template load<Floats>(from); }

  template <std::size_t kVectors>
  static std::size_t estimate_from(std::size_t at, const Heights* terms, std::size_t size,
                                   std::size_t groups, float* low, float* high) {
    for (; at + kVectors * kLanes <= groups; at += kVectors * kLanes) {
      Floats sums[kVectors] = {};
      Floats errors[kVectors] = {};
      for (const Heights* term = terms; term != terms + size; ++term) {
        const Floats factor = Base::all(term->factor);
        const Floats error = Base::all(term->error);
#pragma GCC unroll 8
        for (std::size_t part = 0; part < kVectors; ++part) {
          const Floats heights = get(term->of_groups + at + part * kLanes);
          sums[part] = Isa::multiply_add(factor, heights, sums[part]);
          errors[part] = Isa::multiply_add(error, heights * heights, errors[part]);
        }
      }
#pragma GCC unroll 8
      for (std::size_t part = 0; part < kVectors; ++part) {
        Base::store(low + at + part * kLanes, sums[part] - errors[part]);
        Base::store(high + at + part * kLanes, sums[part] + errors[part]);
      }
    }
    return at;
  }

  static void estimate(const Heights* terms, std::size_t size, std::size_t groups, float* low,
                       float* high) {
    constexpr std::size_t kInRegisters = kLanes == 16 ? 8 : 4;
    const std::size_t done = estimate_from<kInRegisters>(0, terms, size, groups, low, high);
    estimate_from<kParts>(done, terms, size, groups, low, high);
  }

  /// Among the least of every kWidth-th value.
  template <std::size_t kWidth>
  static float bound_rank_of(const float* values, std::size_t size, std::size_t rank) {
    constexpr std::size_t kVectors = kWidth / kLanes;
    Floats both[kParts];
    for (std::size_t part = 0; part < kParts; ++part) both[part] = get(values + part * kLanes);
    for (std::size_t at = kTileGroups; at < size; at += kTileGroups) {
      for (std::size_t part = 0; part < kParts; ++part)
        both[part] = Base::lesser(both[part], get(values + at + part * kLanes));
    }
    Floats least[kVectors];
    float each[kWidth];
    for (std::size_t part = 0; part < kVectors; ++part) {
      least[part] = Base::lesser(both[part], both[part + kParts - kVectors]);
      Base::store(each + part * kLanes, least[part]);
    }
    Ints reached[kVectors] = {};  // how many are no greater, negated
    if (rank > 1) {
#pragma GCC unroll 16
      for (const float value : each) {
        for (std::size_t part = 0; part < kVectors; ++part) reached[part] += value <= least[part];
      }
    }
    const auto wanted = static_cast<std::int32_t>(rank > 1 ? rank : 0);
    Floats bound = Base::all(__builtin_inff());
    for (std::size_t part = 0; part < kVectors; ++part)
      bound = -reached[part] >= wanted ? Base::lesser(bound, least[part]) : bound;
    return Base::fold(bound, [](auto a, auto b) { return Base::lesser(a, b); });
  }

  static float bound_rank(const float* values, std::size_t size, std::size_t rank) {
    return rank <= kTileGroups / 4 ? bound_rank_of<kTileGroups / 2>(values, size, rank)
                                   : bound_rank_of<kTileGroups>(values, size, rank);
  }

  static void keep_up_to(const float* low, const float* high, std::size_t size, float limit,
                         KeptGroups& kept) {
    std::size_t found = 0;
    for (std::size_t at = 0; at < size && found <= kTileGroups; at += kTileGroups) {
      std::uint64_t lanes = 0;
      for (std::size_t part = 0; part < kParts; ++part) {
        const std::size_t first = at + part * kLanes;
        const unsigned within = Isa::at_least(Base::all(limit), get(low + first));
        if constexpr (requires { &Isa::pack_places; }) {
          Base::store(kept.groups + found, Isa::pack_places(within, first));
          found += static_cast<std::size_t>(__builtin_popcount(within));
        } else {
          lanes |= std::uint64_t{within} << part * kLanes;
        }
      }
      if constexpr (!requires { &Isa::pack_places; }) {
        // A tile seldom has more than two, so writing that many unasked spares a guess.
        const auto take = [&] {
          kept.groups[found] = static_cast<std::uint32_t>(at + __builtin_ctzll(lanes | 1ULL << 63));
          found += lanes != 0 ? 1 : 0;
          return lanes & (lanes - 1);
        };
        lanes = take();
        lanes = take();
        while (lanes != 0) lanes = take();
      }
    }
    kept.size = found;
    for (std::size_t at = 0; at < found; ++at) {
      kept.low[at] = low[kept.groups[at]];
      kept.high[at] = high[kept.groups[at]];
    }
  }

  static KeptVerdict rank_kept(KeptGroups& kept, std::size_t count, float slack) {
    for (std::size_t at = 0; at < kept.size; at += kLanes) {
      const Floats high = get(kept.high + at);
      Base::store(kept.high + at, high + (slack + Floats(Ints(high) & INT32_MAX) * 0x1p-22F));
    }
    std::uint64_t surely = 0;
    std::uint64_t perhaps = 0;
    const Floats most = Base::all(static_cast<float>(count));
    for (std::size_t at = 0; at < kept.size; at += kLanes) {
      const Floats low = get(kept.low + at);
      const Floats high = get(kept.high + at);
      Ints may_beat = {};  // negated, and with the group itself
      Ints beat = {};
      for (std::size_t other = 0; other < kept.size; ++other) {
        may_beat += kept.low[other] <= high;
        beat += kept.high[other] < low;
      }
      surely |= std::uint64_t{Isa::at_least(most, __builtin_convertvector(-may_beat, Floats))}
                << at;
      perhaps |= std::uint64_t{Isa::at_least(most, __builtin_convertvector(1 - beat, Floats))}
                 << at;
    }
    const std::uint64_t all = (std::uint64_t{1} << kept.size) - 1;
    return {static_cast<std::uint32_t>(surely & all), static_cast<std::uint32_t>(perhaps & all)};
  }
};

}  // namespace divgroup::cpu
