#pragma once

#include "backend/cpu/simd/lanes.hpp"

namespace divgroup::cpu {

/// Kernels::filter.
template <class Isa>
struct ShortlistLoops : Lanes<Isa> {
  using L = Lanes<Isa>;
  using typename L::Floats;
  using typename L::Ints;
  static constexpr std::size_t kLanes = L::kLanes;
  static constexpr std::size_t kVectors = Isa::kVectors;

  /// Widening each sum at once takes registers from the tile.
  static constexpr std::size_t kColumns = L::kShortSums ? 4 : Isa::kItems;
  static_assert(kBlockColumns % kColumns == 0);
  static_assert(kColumns * kLanes <= 128, "a tile's hits have a bit each");

  static unsigned above(Floats a, Floats b) { return Isa::at_least(b, a) ^ ((1U << kLanes) - 1); }

  /// One tile: the products stay in registers from the first multiplication to the comparison.
  static Hit* filter_tile(const RowsView& panel, const ColumnsView& columns, std::size_t quads,
                          std::size_t row, std::size_t column, Hit* hits) {
    Ints sums[kVectors][kColumns];
#pragma GCC unroll 24
    for (std::size_t i = 0; i < kVectors * kColumns; ++i) {
      sums[i / kColumns][i % kColumns] = Ints{} + columns.corrections[column + i % kColumns];
    }
    const std::uint32_t* row_quads = panel.quads + row;
    const std::uint32_t* column_quads =
        columns.quads + column / kBlockColumns * kBlockColumns * quads + column % kBlockColumns;
    do {
#pragma GCC unroll 24
      for (std::size_t i = 0; i < kVectors * kColumns; ++i) {
        Ints& sum = sums[i % kVectors][i / kVectors];
        sum = Isa::dot(sum, L::template load<Ints>(row_quads + i % kVectors * kLanes),
                       Ints{} + static_cast<std::int32_t>(column_quads[i / kVectors]));
      }
      row_quads += kLanesInPanel;
      column_quads += kBlockColumns;
    } while (--quads > 0);

#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors; ++v) {
      const std::size_t first_row = row + v * kLanes;
      const auto scales = L::template load<Floats>(panel.scales + first_row);
      const auto thresholds = L::template load<Floats>(panel.thresholds + first_row);
      Floats scores[kColumns];
      Floats highest = thresholds;
#pragma GCC unroll 12
      for (std::size_t p = 0; p < kColumns; ++p) {  // shortlist_score(), a vector at a time
        const auto products = __builtin_convertvector(sums[v][p], Floats);
        scores[p] = Isa::multiply_add(products * columns.scales[column + p], scales,
                                      L::all(columns.offsets[column + p]));
        highest = highest > scores[p] ? highest : scores[p];
      }
      if (above(highest, thresholds) == 0) [[likely]] {
        continue;
      }
      alignas(Floats) float spilled[kColumns * kLanes];
      __uint128_t passed = 0;
#pragma GCC unroll 12
      for (std::size_t p = 0; p < kColumns; ++p) {
        __builtin_memcpy(spilled + p * kLanes, &scores[p], sizeof(Floats));
        passed |= __uint128_t{above(scores[p], thresholds)} << (p * kLanes);
      }
      do {
        const auto low = static_cast<std::uint64_t>(passed);
        const std::size_t at = low != 0 ? __builtin_ctzll(low) : 64 + __builtin_ctzll(passed >> 64);
        *hits++ = {spilled[at], static_cast<std::uint32_t>(first_row + at % kLanes),
                   static_cast<std::uint32_t>(column + at / kLanes)};
        passed &= passed - 1;
      } while (passed != 0);
    }
    return hits;
  }

  static Hit* filter(const RowsView& panel, const ColumnsView& columns, std::size_t quads,
                     std::size_t begin, std::size_t end, Hit* hits) {
    for (std::size_t row = 0; row < kLanesInPanel; row += kVectors * kLanes) {
      for (std::size_t column = begin; column < end; column += kColumns) {
        hits = filter_tile(panel, columns, quads, row, column, hits);
      }
    }
    return hits;
  }
};

}  // namespace divgroup::cpu
