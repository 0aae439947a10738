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
                                   std::size_t groups, float error, float* low, float* high) {
    for (; at + kVectors * kLanes <= groups; at += kVectors * kLanes) {
      Floats sums[kVectors] = {};
      Floats sizes[kVectors] = {};
      for (const Heights* term = terms; term != terms + size; ++term) {
        const Floats factor = Base::all(term->factor);
#pragma GCC unroll 8
        for (std::size_t part = 0; part < kVectors; ++part) {
          const Floats heights = get(term->of_groups + at + part * kLanes);
          sums[part] = Isa::multiply_add(factor, heights, sums[part]);
          sizes[part] = Isa::multiply_add(factor, Floats(Ints(heights) & INT32_MAX), sizes[part]);
        }
      }
#pragma GCC unroll 8
      for (std::size_t part = 0; part < kVectors; ++part) {
        Base::store(low + at + part * kLanes, sums[part] - error * sizes[part]);
        Base::store(high + at + part * kLanes, sums[part] + error * sizes[part]);
      }
    }
    return at;
  }

  static void estimate(const Heights* terms, std::size_t size, std::size_t groups, float error,
                       float* low, float* high) {
    constexpr std::size_t kInRegisters = kLanes == 16 ? 8 : 4;
    const std::size_t done = estimate_from<kInRegisters>(0, terms, size, groups, error, low, high);
    estimate_from<kParts>(done, terms, size, groups, error, low, high);
  }

  static float bound_rank(const float* values, std::size_t size, std::size_t rank) {
    Floats least[kParts];
    for (std::size_t part = 0; part < kParts; ++part) least[part] = get(values + part * kLanes);
    for (std::size_t at = kTileGroups; at < size; at += kTileGroups) {
      for (std::size_t part = 0; part < kParts; ++part) {
        least[part] = Base::lesser(least[part], get(values + at + part * kLanes));
      }
    }
    Floats bound = Base::all(__builtin_inff());
    Ints reached[kParts] = {};  // how many are no greater, negated
    if (rank > 1) {
      float each[kTileGroups];
      for (std::size_t part = 0; part < kParts; ++part)
        Base::store(each + part * kLanes, least[part]);
#pragma GCC unroll 8
      for (const float value : each) {
        for (std::size_t part = 0; part < kParts; ++part) reached[part] += value <= least[part];
      }
    }
    const auto wanted = static_cast<std::int32_t>(rank > 1 ? rank : 0);
    for (std::size_t part = 0; part < kParts; ++part) {
      bound = -reached[part] >= wanted ? Base::lesser(bound, least[part]) : bound;
    }
    return Base::fold(bound, [](auto a, auto b) { return Base::lesser(a, b); });
  }

  static std::size_t list_up_to(const float* values, std::size_t size, float limit,
                                std::uint32_t* places) {
    std::size_t found = 0;
    for (std::size_t at = 0; at < size && found <= kTileGroups; at += kTileGroups) {
      std::uint64_t lanes = 0;
      for (std::size_t part = 0; part < kParts; ++part) {
        lanes |= std::uint64_t{Isa::at_least(Base::all(limit), get(values + at + part * kLanes))}
                 << part * kLanes;
      }
      // A tile seldom has more than two, so writing that many unasked spares a guess.
      const auto take = [&] {
        places[found] = static_cast<std::uint32_t>(at + __builtin_ctzll(lanes | 1ULL << 63));
        found += lanes != 0 ? 1 : 0;
        return lanes & (lanes - 1);
      };
      lanes = take();
      lanes = take();
      while (lanes != 0) lanes = take();
    }
    return found;
  }
};

}  // namespace divgroup::cpu
