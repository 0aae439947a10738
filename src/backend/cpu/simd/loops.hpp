#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/cpu/simd/kernels.hpp"

// The loops behind Kernels, over the compiler's vector types. An `Isa` supplies
//
//   Ints, Floats        vectors of 32-bit lanes
//   kVectors, kPicks    the tile of products that fits its registers
//   dot(sums, a, b)     adds to each lane the four products of its bytes in `a` and `b`
//   above(a, b)         a bit for each lane in which a > b
//
// Files that include this are compiled for their instruction set. They must not use inline
// functions that other files use, since the linker could keep their copy for all.
namespace divgroup::cpu {

template <class Isa>
struct Loops {
  using Ints = typename Isa::Ints;
  using Floats = typename Isa::Floats;
  static constexpr std::size_t kLanes = sizeof(Ints) / 4;
  static constexpr std::size_t kVectors = Isa::kVectors;
  static constexpr std::size_t kPicks = Isa::kPicks;
  static_assert(kPanelRows % (kVectors * kLanes) == 0 && kBlockPicks % kPicks == 0);

  template <class Vector>
  static Vector load(const void* from) {
    Vector vector;
    __builtin_memcpy(&vector, from, sizeof vector);
    return vector;
  }

  /// One tile: the products stay in registers from the first multiplication to the comparison.
  static Hit* filter_tile(const PanelView& panel, const PicksView& picks, std::size_t quads,
                          std::size_t row, std::size_t pick, Hit* hits) {
    Ints sums[kVectors][kPicks];
#pragma GCC unroll 24
    for (std::size_t i = 0; i < kVectors * kPicks; ++i) {
      sums[i / kPicks][i % kPicks] = Ints{} + picks.corrections[pick + i % kPicks];
    }
    const std::uint32_t* row_quads = panel.quads + row;
    const std::uint32_t* pick_quads =
        picks.quads + pick / kBlockPicks * kBlockPicks * quads + pick % kBlockPicks;
    do {
#pragma GCC unroll 24
      for (std::size_t i = 0; i < kVectors * kPicks; ++i) {
        Ints& sum = sums[i % kVectors][i / kVectors];
        sum = Isa::dot(sum, load<Ints>(row_quads + i % kVectors * kLanes),
                       Ints{} + static_cast<std::int32_t>(pick_quads[i / kVectors]));
      }
      row_quads += kPanelRows;
      pick_quads += kBlockPicks;
    } while (--quads > 0);

#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors; ++v) {
      const std::size_t first_row = row + v * kLanes;
      const auto scales = load<Floats>(panel.scales + first_row);
      const auto thresholds = load<Floats>(panel.thresholds + first_row);
      Floats scores[kPicks];
      Floats highest = thresholds;
#pragma GCC unroll 12
      for (std::size_t p = 0; p < kPicks; ++p) {  // filter_score(), a vector at a time
        const auto products = __builtin_convertvector(sums[v][p], Floats);
        scores[p] = products * picks.scales[pick + p] * scales + picks.offsets[pick + p];
        highest = highest > scores[p] ? highest : scores[p];
      }
      if (Isa::above(highest, thresholds) == 0) [[likely]] {
        continue;
      }
      alignas(Floats) float spilled[kPicks * kLanes];
      __uint128_t passed = 0;
#pragma GCC unroll 12
      for (std::size_t p = 0; p < kPicks; ++p) {
        __builtin_memcpy(spilled + p * kLanes, &scores[p], sizeof(Floats));
        passed |= __uint128_t{Isa::above(scores[p], thresholds)} << (p * kLanes);
      }
      do {
        const auto low = static_cast<std::uint64_t>(passed);
        const std::size_t at = low != 0 ? __builtin_ctzll(low) : 64 + __builtin_ctzll(passed >> 64);
        *hits++ = {spilled[at], static_cast<std::uint32_t>(first_row + at % kLanes),
                   static_cast<std::uint32_t>(pick + at / kLanes)};
        passed &= passed - 1;
      } while (passed != 0);
    }
    return hits;
  }

  static Hit* filter(const PanelView& panel, const PicksView& picks, std::size_t quads,
                     std::size_t begin, std::size_t end, Hit* hits) {
    for (std::size_t row = 0; row < kPanelRows; row += kVectors * kLanes) {
      for (std::size_t pick = begin; pick < end; pick += kPicks) {
        hits = filter_tile(panel, picks, quads, row, pick, hits);
      }
    }
    return hits;
  }

  /// The compiler vectorises this.
  static std::int64_t similarity(const std::int32_t* a, const std::int32_t* b, std::size_t stride) {
    std::int64_t sum = 0;
    for (std::size_t i = 0; i < stride; ++i) sum += std::int64_t{a[i]} * b[i];
    return sum;
  }
};

}  // namespace divgroup::cpu
