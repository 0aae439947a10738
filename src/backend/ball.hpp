#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "backend/points.hpp"
#include "support/host_device.hpp"

// The one bound behind every product that is skipped or dismissed. It filters, and never decides.
//
// A point x, less a centre that all share, is rounded to x' = scale * codes, with 8-bit codes and
// an error of at most e. A pick p can change what is known of x only if it lies within x's *reach*
// r: the distance to x's nearest pick so far. Then by the triangle inequality
//
//   |x' - p'| <= r + e_x + e_p,
//
// that is, the ball of radius r + e_x around x' touches the ball of radius e_p around p'. A ball
// that holds the balls of many rows is touched whenever one of them is, so the same test serves
// for a panel of rows. For balls a and b of radii s and t, squaring gives
//
//   a.b + s t - (|a|^2 - s^2) / 2  >=  (|b|^2 - t^2) / 2,
//
// which takes one product of codes and an *offset* for each ball. Being a bound on the distance, it
// resolves near points as finely as far ones.
//
// Rounding. The product of codes is exact. Each side of the test is then off by fewer than 8
// roundings of 2^-24 of each term, with or without fused multiply-adds, and the terms add up to at
// most |a|^2 + |b|^2 + s^2 + t^2. Each offset is lowered by 2^-20 of its ball's share of that sum.
// Lengths are below 2^34, and scales at least kLeastScale, so nothing overflows or underflows.
namespace divgroup {

inline constexpr float kLeastScale = 0x1p-8F;

/// What goes with a point's codes.
struct Coded {
  float scale = 0;
  float squared = 0;  ///< |x'|^2, within 3 roundings.
  float error = 0;    ///< At least |x - x'|.
};

/// By default it touches nothing.
struct Ball {
  float scale = 0;
  float radius = 0;
  float offset = __builtin_huge_valf();
};

/// The ball around x' that holds all within `reach` of x.
DIVGROUP_HOST_DEVICE inline Ball ball_of(const Coded& point, float reach) {
  const float radius = (reach + point.error) * (1 + 0x1p-21F);
  return {point.scale, radius,
          point.squared * (0.5F - 0x1p-20F) - radius * radius * (0.5F + 0x1p-20F)};
}

/// False only if the balls are certainly apart. Every step rises with the product and with a's
/// radius, and falls with a's offset. So one test covers a *set* of balls that have the same scale:
/// take their greatest product and radius, and their least offset.
DIVGROUP_HOST_DEVICE inline bool may_touch(std::int32_t code_product, const Ball& a,
                                           const Ball& b) {
  return static_cast<float>(code_product) * a.scale * b.scale + (a.radius * b.radius - a.offset) >=
         b.offset;
}

/// No point with this gap or less is farther away. `noise` is gap_noise().
DIVGROUP_HOST_DEVICE inline float reach_of(Gap gap, float noise) {
  return sqrtf(static_cast<float>(gap < 0 ? 0 : gap) + noise) * (1 + 0x1p-21F);
}

/// At least |a' - b'|.
DIVGROUP_HOST_DEVICE inline float codes_apart(float code_product, const Coded& a, const Coded& b) {
  return sqrtf((a.squared + b.squared) * (1 + 0x1p-20F) - 2 * code_product * a.scale * b.scale) *
         (1 + 0x1p-21F);
}

/// A reach that covers the gap to this pick, from the codes alone: |x - p| <= |x' - p'| + e_x +
/// e_p, and the noise may count once in each direction.
DIVGROUP_HOST_DEVICE inline float reach_covering(std::int32_t code_product, const Coded& point,
                                                 const Coded& pick, float noise) {
  const float apart =
      codes_apart(static_cast<float>(code_product), point, pick) + point.error + pick.error;
  return sqrtf(apart * apart + 2 * noise) * (1 + 0x1p-20F);
}

/// The most that a gap differs from the squared distance.
inline float gap_noise(bool euclidean, std::size_t stride) {
  return euclidean ? 0 : static_cast<float>(cosine_noise(stride));
}

/// A point that is its codes, as the centre of a ball of rows is.
DIVGROUP_HOST_DEVICE inline Coded exactly(float scale, std::int32_t codes_squared) {
  return {scale, static_cast<float>(codes_squared) * scale * scale, 0};
}

/// An encoder works in float: y = float(direction) * float(factor) - centre, x' = scale * codes,
/// and `error_squared` is the sum of (y - x')^2 in any order. That sum is low by less than 1/256 of
/// itself. The other steps are off by 5 roundings of the point's and the centre's lengths together,
/// and coordinate() by half a unit in each dimension.
DIVGROUP_HOST_DEVICE inline Coded coded_from(float scale, std::int32_t codes_squared,
                                             float error_squared, float factor, float centre_length,
                                             std::size_t stride) {
  const float rounding =
      0x1p-21F * (factor * 0x1p30F + centre_length) + sqrtf(static_cast<float>(stride));
  return {scale, exactly(scale, codes_squared).squared,
          sqrtf(error_squared) * (1 + 0x1p-8F) + rounding};
}

}  // namespace divgroup
