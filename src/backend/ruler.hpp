#pragma once

#include <cfloat>
#include <cmath>
#include <cstddef>

#include "backend/points.hpp"
#include "support/host_device.hpp"

// From gaps to distances and priorities, with the same bits on the host and on a GPU.
namespace divgroup {

struct Ruler {
  bool euclidean = false;
  int exponent = 0;  ///< Euclidean rows are nearer to their origin than 2 to this power.
  Gap noise = 0;     ///< cosine_noise()

  /// It never falls as the gap rises. Under cosine, what is only rounding counts as 0.
  [[nodiscard]] DIVGROUP_HOST_DEVICE double distance(Gap gap) const {
    if (euclidean) return ldexp(sqrt(static_cast<double>(gap)), exponent - Vectors::kFractionBits);
    if (gap <= noise) return 0;
    return gap >= (Gap{1} << 62) - noise ? 2 : static_cast<double>(gap) * 0x1p-61;
  }

  /// About the gap of a distance of 0 or more, in a few steps.
  [[nodiscard]] DIVGROUP_HOST_DEVICE Gap gap_near(double length) const {
    const double units = euclidean ? ldexp(length, Vectors::kFractionBits - exponent) : 0;
    const double gap = euclidean ? units * units : length * 0x1p61;
    return static_cast<Gap>(gap < 0x1.8p62 ? gap : 0x1.8p62);
  }

  /// The most that a Euclidean distance() is off: each coordinate of each of the two points is
  /// within a unit, and exact if the rows hold `whole` numbers that fit.
  [[nodiscard]] DIVGROUP_HOST_DEVICE double error(std::size_t dimensions, bool whole) const {
    if (whole && exponent <= Vectors::kFractionBits) return 0;
    return distance(4 * static_cast<Gap>(dimensions));
  }
};

/// A Euclidean distance of this many times Ruler::error() is resolved.
inline constexpr double kResolvedErrors = 128;

/// Rows whose signatures differ by at most this count as one. Rows of float32 whose values agree to
/// 16 bits are one row, computed twice.
DIVGROUP_HOST_DEVICE inline std::uint64_t signature_slack(std::size_t dimensions, bool float32) {
  return float32 ? std::uint64_t{dimensions} << 36 : 0;
}

/// With scores, a row's priority is the sum of these two.
DIVGROUP_HOST_DEVICE inline double merit_of(double score, double diversity) {
  return (1 - diversity) * score;
}
DIVGROUP_HOST_DEVICE inline double bonus_of(double distance, double diversity) {
  return diversity * (distance < DBL_MAX ? distance : DBL_MAX);
}

}  // namespace divgroup
