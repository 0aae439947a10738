#pragma once

#include "kernels/runtime/warp.cuh"
#include "kernels/sampling/elements.cuh"
#include "kernels/sampling/points.hpp"

// Steps on one point or pair, by a whole warp. Each lane loads four values at a time.
namespace divgroup::gpu {

/// A stored value, as seen from the origin.
__device__ inline double offset_of(const PointsView& points, std::size_t position, std::size_t i) {
  const std::size_t row = points.rows != nullptr ? points.rows[position] : position;
  if (row == kNone) return 0;
  const double value = element(points.stored, row, i);
  return points.origin != nullptr ? value - points.origin[i] : value;
}

/// Reads a point's exact coordinates.
class PointReader {
 public:
  __device__ PointReader(const PointsView& points, std::size_t position)
      : points_(points), row_(points.rows != nullptr ? points.rows[position] : position) {
    if (points.values != nullptr) return;
    if (row_ == kNone) row_ = 0;  // any will do, at a scale of zero
    exponent_ = points.lengths[position].exponent;
    scale_ = points.lengths[position].scale();
    if (points.euclidean) factor_ = points.factors[position];
  }

  [[nodiscard]] __device__ int4 quad(unsigned index) const {
    if (points_.values != nullptr)
      return reinterpret_cast<const int4*>(points_.values + row_ * points_.stride)[index];
    const unsigned i = 4 * index;
    double x[4];
    read_elements(points_.stored, row_, i, 1, x);
    return {exact(x[0], i), exact(x[1], i + 1), exact(x[2], i + 2), exact(x[3], i + 3)};
  }

  [[nodiscard]] __device__ std::int32_t operator[](std::size_t i) const {
    if (points_.values != nullptr) return points_.values[row_ * points_.stride + i];
    return exact(element(points_.stored, row_, i), i);
  }

 private:
  [[nodiscard]] __device__ std::int32_t exact(double value, std::size_t i) const {
    if (points_.origin != nullptr) value -= points_.origin[i];
    const std::int32_t direction =
        direction_of(exponent_ == 0 ? value : ldexp(value, -exponent_), scale_);
    return points_.euclidean ? coordinate(direction, factor_) : direction;
  }

  const PointsView& points_;
  std::size_t row_;
  int exponent_ = 0;
  double scale_ = 0;
  double factor_ = 1;
};

__device__ inline std::int8_t* codes_of(const PointsView& points, std::size_t position) {
  return points.codes + position * points.code_stride;
}

/// Integer sums are the same in any order.
__device__ inline Gap warp_gap(const PointsView& points, std::uint32_t a, std::uint32_t b) {
  const PointReader one(points, a);
  const PointReader other(points, b);
  const auto term = [&](std::int32_t x, std::int32_t y) {
    // A step of 2^31 wraps round, and squares alike.
    const auto step =
        static_cast<std::int32_t>(static_cast<unsigned>(x) - static_cast<unsigned>(y));
    return std::int64_t{points.euclidean ? step : x} * (points.euclidean ? step : y);
  };
  std::int64_t sum = 0;
  for (unsigned quad = lane_index(); quad < points.stride / 4; quad += kWarpSize) {
    const int4 x = one.quad(quad);
    const int4 y = other.quad(quad);
    sum += term(x.x, y.x) + term(x.y, y.y) + term(x.z, y.z) + term(x.w, y.w);
  }
  sum = warp_sum(sum);
  return points.euclidean ? sum : cosine_gap(sum);
}

/// Writes all `code_stride` codes of a point, at a scale of no less than the one given.
__device__ inline Coded warp_encode(const PointsView& points, std::size_t position,
                                    float least_scale, std::int8_t* codes) {
  const PointReader point(points, position);
  const auto each_value = [&](unsigned quad, const auto& use) {
    const int4 x = point.quad(quad);
    const float4 centre = reinterpret_cast<const float4*>(points.centre)[quad];
    use(0, static_cast<float>(x.x) - centre.x, centre.x);
    use(8, static_cast<float>(x.y) - centre.y, centre.y);
    use(16, static_cast<float>(x.z) - centre.z, centre.z);
    use(24, static_cast<float>(x.w) - centre.w, centre.w);
  };
  float peak = 0;
  for (unsigned quad = lane_index(); quad < points.stride / 4; quad += kWarpSize) {
    each_value(quad, [&](int, float y, float) { peak = fmaxf(peak, fabsf(y)); });
  }
  const float scale = fmaxf(least_scale, warp_max(peak) / INT8_MAX);
  const float inverse = 1 / scale;
  std::int32_t codes_squared = 0;
  float error_squared = 0;
  float centre_squared = 0;
  for (unsigned quad = lane_index(); quad < points.code_stride / 4; quad += kWarpSize) {
    std::uint32_t four = 0;
    if (quad < points.stride / 4) {
      each_value(quad, [&](int shift, float y, float centre) {
        const float code = rintf(y * inverse);
        const float error = y - code * scale;
        four |= (static_cast<std::uint32_t>(static_cast<int>(code)) & 0xff) << shift;
        codes_squared += static_cast<int>(code * code);
        error_squared += error * error;
        centre_squared += centre * centre;
      });
    }
    reinterpret_cast<std::uint32_t*>(codes)[quad] = four;
  }
  const auto factor = static_cast<float>(points.euclidean ? points.factors[position] : 1);
  return coded_from(scale, warp_sum(codes_squared), warp_sum(error_squared), factor,
                    sqrtf(warp_sum(centre_squared)), points.stride);
}

}  // namespace divgroup::gpu
