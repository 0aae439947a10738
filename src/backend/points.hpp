#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "data/directions.hpp"
#include "support/host_device.hpp"
#include "support/rounding.hpp"

// What farthest-first orders, and how far apart two of them are. It is the same on every device.
namespace divgroup {

/// How far apart two points are, exactly, in units in which a direction is 2^30 long. Under the
/// Euclidean metric it is the squared distance. Under cosine it is 2^61 less twice the dot product,
/// which is the same but for the rounding of the directions: see cosine_noise().
using Gap = std::int64_t;

/// The gap to the nearest pick before there is any. Real ones stay below 1.001 * 2^62.
inline constexpr Gap kFarthest = std::numeric_limits<Gap>::max();

/// Less than any gap.
inline constexpr Gap kNoGap = std::numeric_limits<Gap>::min();

/// What one pass finds of a matrix on a GPU.
struct MeasuredRows {
  std::vector<double> lengths;  ///< NaN for a row that is not finite.
  Vectors::Detail detail;       ///< Without the origin and the directions, which stay there.
};

/// A coordinate of a point. The direction was off by at most half a unit, and the factor shrinks
/// that, so a value that is a whole number of units comes back exactly: ties on a grid stay ties.
DIVGROUP_HOST_DEVICE inline std::int32_t coordinate(std::int32_t direction, double factor) {
  return static_cast<std::int32_t>((direction * factor + kRoundToEven) - kRoundToEven);
}

/// Directions as Vectors holds them; under the Euclidean metric, from data/centring.hpp's
/// origin.
struct Points {
  Directions directions;
  std::size_t stride = 0;  ///< That of the directions.

  /// The rows that take part, rising. Everything else counts positions in this list.
  std::span<const std::uint32_t> rows;

  /// Empty under cosine. Under the Euclidean metric, what each position's direction is multiplied
  /// by: its length over a power of two that all share, which is at least 0 and less than 1.
  std::span<const double> factors = {};

  /// In place of `directions`, for the back end that gave its lengths: a matrix with those
  /// directions. Of `directions`, only RowsInPlace::chosen counts then.
  const DeviceMatrix* on_device = nullptr;
  bool from_first_row = false;  ///< Whether that matrix's first row is the origin.

  /// The last so many positions are room for picks that other machines hold. Rows meet them, but
  /// they have no standing. Their rows are in place, and change.
  std::size_t guests = 0;

  [[nodiscard]] std::size_t size() const { return rows.size(); }
  [[nodiscard]] std::size_t own() const { return rows.size() - guests; }
  [[nodiscard]] bool euclidean() const { return !factors.empty(); }
  [[nodiscard]] double factor(std::size_t position) const {
    return euclidean() ? factors[position] : 1;
  }
  [[nodiscard]] std::size_t row(std::size_t position) const {
    // A look-up at random misses the cache, and is needless if no row is left out.
    return rows.back() + 1 == rows.size() ? position : rows[position];
  }

  /// Directions::of() the point.
  const std::int32_t* direction(std::size_t position, std::int32_t* room) const {
    return directions.of(row(position), room);
  }

  [[nodiscard]] std::int32_t coordinate(std::size_t position, std::size_t i) const {
    return divgroup::coordinate(directions.at(row(position), i), factor(position));
  }
};

DIVGROUP_HOST_DEVICE inline Gap cosine_gap(std::int64_t dot_product) {
  return (Gap{1} << 61) - 2 * dot_product;
}

/// The definition of a gap.
inline Gap plain_gap(const Points& points, std::size_t a, std::size_t b) {
  std::vector<std::int32_t> room(points.directions.in_place != nullptr ? 2 * points.stride : 0);
  const std::int32_t* x = points.direction(a, room.data());
  const std::int32_t* y = points.direction(b, room.data() + room.size() / 2);
  std::int64_t sum = 0;
  if (!points.euclidean()) {
    for (std::size_t i = 0; i < points.stride; ++i) sum += std::int64_t{x[i]} * y[i];
    return cosine_gap(sum);
  }
  for (std::size_t i = 0; i < points.stride; ++i) {
    const std::int64_t step =
        std::int64_t{coordinate(x[i], points.factors[a])} - coordinate(y[i], points.factors[b]);
    sum += step * step;
  }
  return sum;
}

/// The most that a gap under cosine differs from the squared distance of the two directions. That
/// difference is the sum of |x|^2 - 2^60 over both, and |x| is within sqrt(d) / 2 + 0.01 of 2^30.
inline Gap cosine_noise(std::size_t stride) {
  return static_cast<Gap>(0x1p31 * (std::sqrt(static_cast<double>(stride)) + 1));
}

}  // namespace divgroup
