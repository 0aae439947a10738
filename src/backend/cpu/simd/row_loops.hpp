#pragma once

#include "backend/cpu/simd/lanes.hpp"

namespace divgroup::cpu {

/// The loops along a row. The compiler vectorises the plain ones.
template <class Isa>
struct RowLoops : Lanes<Isa> {
  using L = Lanes<Isa>;
  using typename L::Floats;
  using typename L::Ints;
  static constexpr std::size_t kLanes = L::kLanes;

  static Floats floats(const void* from) { return L::template load<Floats>(from); }

  static void shift(const std::int32_t* __restrict direction, float factor,
                    const float* __restrict centre, std::size_t stride, float* __restrict values) {
    for (std::size_t i = 0; i < stride; ++i) {
      values[i] = static_cast<float>(direction[i]) * factor - centre[i];
    }
  }

  /// The least scale at which short sums cannot overflow. Rounding 64 values adds at most 4 to
  /// their length.
  static float scale_for_short_sums(const float* values, std::size_t stride) {
    float longest = 0;
    for (std::size_t first = 0; first < stride; first += 4 * L::kRunQuads) {
      Floats squares = {};
      for (std::size_t i = first; i < L::lesser(stride, first + 4 * L::kRunQuads); i += kLanes) {
        squares = Isa::multiply_add(floats(values + i), floats(values + i), squares);
      }
      float halves[2] = {};
      for (std::size_t lane = 0; lane < kLanes; ++lane) halves[lane / 2 % 2] += squares[lane];
      longest = L::greater(longest, L::greater(halves[0], halves[1]));
    }
    return __builtin_sqrtf(longest) / (L::kLongestRun - 4.01F);
  }

  static Rounded encode(float* __restrict values, std::size_t stride, float least_scale,
                        std::uint8_t* __restrict codes) {
    Floats peak = {};
    for (std::size_t i = 0; i < stride; i += kLanes) {
      peak = L::greater(peak, Floats(Ints(floats(values + i)) & INT32_MAX));
    }
    float scale = L::greater(least_scale, L::greatest(peak) / Isa::kLevels);
    if constexpr (L::kShortSums) scale = L::greater(scale, scale_for_short_sums(values, stride));

    constexpr float kRound = 0x1.8p23F;
    const Floats inverse = L::all(1 / scale);
    Floats error_squared = {};
    Ints squared = {};
    for (std::size_t i = 0; i < stride; i += kLanes) {
      const Floats code = Isa::multiply_add(floats(values + i), inverse, L::all(kRound)) - kRound;
      const Floats error = Isa::multiply_add(code, L::all(-scale), floats(values + i));
      error_squared = Isa::multiply_add(error, error, error_squared);
      squared += __builtin_convertvector(code * code, Ints);
      L::store(values + i, code);
    }
    for (std::size_t i = 0; i < stride; ++i) {
      codes[i] = static_cast<std::uint8_t>(static_cast<int>(values[i]) + Isa::kCodeOffset);
    }
    return {scale, L::total(squared), L::total(error_squared)};
  }

  static Floats decode(const std::uint8_t* codes) {
    Ints wide = Isa::bytes(codes);
    if constexpr (Isa::kCodeOffset == 0) wide = (wide << 24) >> 24;
    return __builtin_convertvector(wide - Isa::kCodeOffset, Floats);
  }

  static const std::uint8_t* row_at(const CodeRows& rows, std::size_t index) {
    constexpr std::size_t kLookAhead = 12;
    if (index + kLookAhead < rows.size) {
      const std::uint8_t* later = rows.table + rows.rows[index + kLookAhead] * rows.stride;
      for (std::size_t at = 0; at < 100; at += 48) __builtin_prefetch(later + at);
    }
    return rows.table + rows.rows[index] * rows.stride;
  }

  static void project(const CodeRows& rows, const float* axis, float* products) {
    for (std::size_t index = 0; index < rows.size; ++index) {
      const std::uint8_t* codes = row_at(rows, index);
      Floats sum = {};
      for (std::size_t i = 0; i < rows.stride; i += kLanes) {
        sum = Isa::multiply_add(decode(codes + i), floats(axis + i), sum);
      }
      products[index] = L::total(sum);
    }
  }

  static void blend(const CodeRows& rows, const float* weights, float* sum) {
    for (std::size_t i = 0; i < rows.stride; i += kLanes) {
      Floats parts[2] = {};
      const auto add = [&](std::size_t index, Floats& part) {
        part = Isa::multiply_add(decode(rows.table + rows.rows[index] * rows.stride + i),
                                 L::all(weights[index]), part);
      };
      for (std::size_t index = 0; index + 1 < rows.size; index += 2) {
        add(index, parts[0]);
        add(index + 1, parts[1]);
      }
      if (rows.size % 2 != 0) add(rows.size - 1, parts[0]);
      L::store(sum + i, parts[0] + parts[1]);
    }
    for (std::size_t i = rows.stride; i % kLanes != 0; ++i) sum[i] = 0;
  }

  static Gap cosine_gap(const std::int32_t* a, const std::int32_t* b, std::size_t stride) {
    std::int64_t sum = 0;
    if constexpr (requires { Isa::exact_dot(a, b, stride); }) {
      sum = Isa::exact_dot(a, b, stride);
    } else {
      for (std::size_t i = 0; i < stride; ++i) sum += std::int64_t{a[i]} * b[i];
    }
    return (Gap{1} << 61) - 2 * sum;
  }

  /// The low bits of the two sums are coordinate()'s, and a step of 2^31 squares alike either way.
  static Gap euclidean_gap(const std::int32_t* a, double a_factor, const std::int32_t* b,
                           double b_factor, std::size_t stride) {
    if constexpr (requires { Isa::euclidean_gap(a, a_factor, b, b_factor, stride); }) {
      return Isa::euclidean_gap(a, a_factor, b, b_factor, stride);
    }
    std::int64_t sum = 0;
    for (std::size_t i = 0; i < stride; ++i) {
      const auto step = static_cast<std::int32_t>(
          __builtin_bit_cast(std::int64_t, a[i] * a_factor + kRoundToEven) -
          __builtin_bit_cast(std::int64_t, b[i] * b_factor + kRoundToEven));
      sum += std::int64_t{step} * step;
    }
    return sum;
  }
};

}  // namespace divgroup::cpu
