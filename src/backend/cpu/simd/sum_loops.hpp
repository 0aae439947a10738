#pragma once

#include "backend/cpu/simd/lanes.hpp"

namespace divgroup::cpu {

/// The part of DiverseKernels that works on directions and their sums. Each adds in one order,
/// whatever the width of the vectors that the compiler makes of it.
template <class Isa>
struct SumLoops {
  /// The sum of term(at), over a multiple of four.
  template <class Value, class Term>
  static Value sum_in_lanes(std::size_t stride, const Term& term) {
    Value wide[16] = {};
    std::size_t at = 0;
    for (; at + 16 <= stride; at += 16) {
#pragma GCC unroll 1
      for (std::size_t lane = 0; lane < 16; ++lane) wide[lane] += term(at + lane);
    }
    Value four[4];
    for (std::size_t lane = 0; lane < 4; ++lane)
      four[lane] = (wide[lane] + wide[lane + 8]) + (wide[lane + 4] + wide[lane + 12]);
    for (; at < stride; at += 4) {
#pragma GCC unroll 1
      for (std::size_t lane = 0; lane < 4; ++lane) four[lane] += term(at + lane);
    }
    return (four[0] + four[2]) + (four[1] + four[3]);
  }

  static void add(const std::int32_t* row, std::size_t stride, std::int64_t* __restrict sum) {
    for (std::size_t at = 0; at < stride; ++at) sum[at] += row[at];
  }

  static void replace(const std::int32_t* leaving, const std::int32_t* coming, std::size_t stride,
                      std::int64_t* __restrict sum) {
    for (std::size_t at = 0; at < stride; ++at) sum[at] += std::int64_t{coming[at]} - leaving[at];
  }

  static double cosines_lost(const std::int32_t* leaving, const std::int32_t* coming,
                             const std::int64_t* sum, std::size_t stride) {
    return sum_in_lanes<double>(stride, [&](std::size_t at) {
      const auto out = static_cast<double>(leaving[at]);
      return (static_cast<double>(sum[at]) - out) * (out - coming[at]);
    });
  }

  static float along(const std::int32_t* row, const float* axis, std::size_t stride) {
    return sum_in_lanes<float>(
        stride, [&](std::size_t at) { return static_cast<float>(row[at]) * axis[at]; });
  }

  static void add_times(const std::int32_t* row, float factor, std::size_t stride,
                        float* __restrict sum) {
    for (std::size_t at = 0; at < stride; ++at) sum[at] += static_cast<float>(row[at]) * factor;
  }
};

}  // namespace divgroup::cpu
