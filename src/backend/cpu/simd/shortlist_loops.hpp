#pragma once

#include "backend/cpu/simd/lanes.hpp"

namespace divgroup::cpu {

/// The shortlist's part of DiverseKernels. It repeats the arithmetic of backend/shortlist.hpp.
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

  static void load_word(const std::int32_t* word, const float* centre, std::size_t stride,
                        float* __restrict values) {
    for (std::size_t at = 0; at < stride; ++at)
      values[at] = static_cast<float>(word[at]) - centre[at];
  }

  static void load_vacancy(const std::int32_t* leaving, const std::int64_t* sum, float weight,
                           const float* centre, std::size_t stride, float* __restrict values) {
    for (std::size_t at = 0; at < stride; ++at)
      values[at] = static_cast<float>(leaving[at] - sum[at]) * weight - centre[at];
  }

  static Scaled encode(const float* values, std::size_t padded, float length,
                       std::int8_t* __restrict codes) {
    constexpr std::size_t kParts = kSquareSums / kLanes;
    Floats squares[kParts] = {};
    Ints sizes = {};  // floats of one sign order as integers
    for (std::size_t at = 0; at < padded; at += kSquareSums) {
      for (std::size_t part = 0; part < kParts; ++part) {
        const auto some = L::template load<Floats>(values + at + part * kLanes);
        squares[part] += some * some;
        sizes = L::greater(sizes, Ints(some) & INT32_MAX);
      }
    }
    for (std::size_t half = kParts / 2; half > 0; half /= 2) {
      for (std::size_t part = 0; part < half; ++part) squares[part] += squares[part + half];
    }
    const float sum = L::total(squares[0]);
    Scaled coded = {0, 0};
    if (sum >= 0x1p-100F) {
      coded.factor =
          L::lesser(length / __builtin_sqrtf(sum), kShortlistLevels / L::greatest(Floats(sizes)));
    }
    for (std::size_t at = 0; at < padded; ++at) {
      const int code = static_cast<int>(values[at] * coded.factor + 128.5F) - 128;
      codes[at] = static_cast<std::int8_t>(code);
      coded.sum += code;
    }
    return coded;
  }

  static std::int32_t code_product(const std::int8_t* a, const std::int8_t* b, std::size_t padded) {
    std::int32_t sum = 0;
    for (std::size_t at = 0; at < padded; ++at) sum += a[at] * b[at];
    return sum;
  }

  static void raise(std::int32_t* best, Ints keys) {
    L::store(best, L::greater(L::template load<Ints>(best), keys));
  }

  /// One tile: the products stay in registers from the first multiplication to the maxima.
  static void list_tile(const ListPanel& panel, const ListColumns& columns, std::size_t row,
                        std::size_t first) {
    Ints sums[kVectors][kColumns];
#pragma GCC unroll 24
    for (std::size_t i = 0; i < kVectors * kColumns; ++i) {
      sums[i / kColumns][i % kColumns] = Ints{} + columns.corrections[first + i % kColumns];
    }
    const std::uint32_t* row_quads = panel.quads + row;
    const std::int8_t* codes = columns.codes + first * columns.width;
    const std::size_t width = columns.width;
    std::size_t quads = columns.quads;
    do {
#pragma GCC unroll 24
      for (std::size_t i = 0; i < kVectors * kColumns; ++i) {
        Ints& sum = sums[i % kVectors][i / kVectors];
        sum = Isa::dot(sum, L::template load<Ints>(row_quads + i % kVectors * kLanes),
                       Ints{} + L::template load<std::int32_t>(codes + i / kVectors * width));
      }
      row_quads += kLanesInPanel;
      codes += 4;
    } while (--quads > 0);

    const std::int32_t* row_tags = panel.tags + row;
    const std::int32_t* column_tags = columns.tags + first;
    std::int32_t* of_rows = panel.best + row;
    std::int32_t* of_columns = columns.best + first * kListLanes;
#pragma GCC unroll 12
    for (std::size_t p = 0; p < kColumns; ++p) {
      constexpr std::size_t kParts = kLanes < kShortlist ? kShortlist / kLanes : 1;
      const Ints tag = Ints{} + column_tags[p];
      Ints highest[kParts];
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v) {
        const Ints shifted = sums[v][p] << kPlaceBits;
        raise(of_rows + (first + p) % kShortlist * kLanesInPanel + v * kLanes, shifted | tag);
        const Ints keys = shifted | L::template load<Ints>(row_tags + v * kLanes);
        highest[v % kParts] = v < kParts ? keys : L::greater(highest[v % kParts], keys);
      }
      for (std::size_t part = 0; part < kParts; ++part)
        raise(of_columns + p * kListLanes + part * kLanes, highest[part]);
    }
  }

  static void list(const ListPanel& panel, const ListColumns& columns) {
    static_assert(kVectors * kLanes % kShortlist == 0 && kLanes <= kListLanes);
    for (std::size_t row = 0; row < panel.rows; row += kVectors * kLanes) {
      for (std::size_t first = 0; first < columns.size; first += kColumns) {
        list_tile(panel, columns, row, first);
      }
    }
  }
};

}  // namespace divgroup::cpu
