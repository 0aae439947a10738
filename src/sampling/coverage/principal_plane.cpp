#include "sampling/coverage/principal_plane.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/progress.hpp"
#include "support/random.hpp"

namespace divgroup {
namespace {

using FloatRow = std::vector<float>;

constexpr std::size_t kMostPowerSteps = 100;
constexpr double kSettledGrowth = 1e-6;
constexpr double kLeastVarianceShare = 1e-9;  // floats round far more finely

/// Lengths are multiples of 4, as strides are.
double inner_product_of(const FloatRow& a, const FloatRow& b) {
  std::array<float, 4> sums = {};
  for (std::size_t at = 0; at < a.size(); at += sums.size()) {
    for (std::size_t lane = 0; lane < sums.size(); ++lane)
      sums[lane] += a[at + lane] * b[at + lane];
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

void add_multiple(const FloatRow& row, double factor, FloatRow& sum) {
  for (std::size_t at = 0; at < row.size(); ++at) sum[at] += static_cast<float>(factor) * row[at];
}

/// A zero row stays zero.
FloatRow unit_row(FloatRow row) {
  double squares = 0;
  for (const double value : row) squares += value * value;
  if (squares == 0) return row;
  for (float& value : row) value = static_cast<float>(value / std::sqrt(squares));
  return row;
}

/// The axis along which the rows have the greatest sum of squares, and that sum.
std::pair<FloatRow, double> leading_axis(std::span<const FloatRow> rows, Random& random,
                                         const Execution& execution) {
  FloatRow next(rows.front().size());
  for (float& value : next) value = static_cast<float>(random.uniform() - 0.5);
  FloatRow axis;
  double squares = 0;
  for (std::size_t step = 0; step < kMostPowerSteps; ++step) {
    report_progress(execution, "drawing", step, kMostPowerSteps);
    axis = unit_row(std::exchange(next, FloatRow(next.size())));
    const double before = std::exchange(squares, 0);
    for (const FloatRow& row : rows) {
      const double along = inner_product_of(row, axis);
      squares += along * along;
      add_multiple(row, along, next);
    }
    if (squares <= before * (1 + kSettledGrowth)) break;
  }
  return {std::move(axis), squares};
}

}  // namespace

PrincipalPlane::PrincipalPlane(const Points& points, std::span<const std::uint32_t> sample,
                               const Execution& execution)
    : points_(points), mean_(points.stride) {
  for (const std::uint32_t position : sample) {
    for (std::size_t at = 0; at < mean_.size(); ++at) {
      mean_[at] += points.coordinate(position, at);
    }
  }
  for (double& sum : mean_) sum /= static_cast<double>(sample.size());

  std::vector<FloatRow> rows;
  double total = 0;
  for (const std::uint32_t position : sample) {
    rows.push_back(centred(position));
    total += inner_product_of(rows.back(), rows.back());
  }
  // Each coordinate is within a unit.
  const double rounding =
      std::max(total * kLeastVarianceShare, static_cast<double>(sample.size() * points.stride));
  Random random(0);
  axes_.fill(FloatRow(points.stride));
  for (std::size_t index = 0; index < axes_.size(); ++index) {
    const auto [axis, squares] = leading_axis(rows, random, execution);
    if (squares <= rounding) break;
    axes_[index] = axis;
    shares_[index] = std::min(squares / total, 1.0);
    for (FloatRow& row : rows) add_multiple(axis, -inner_product_of(row, axis), row);
  }
}

Coverage::Dot PrincipalPlane::dot(std::uint32_t position) const {
  const FloatRow row = centred(position);
  return {points_.rows[position], inner_product_of(row, axes_[0]), inner_product_of(row, axes_[1])};
}

std::vector<float> PrincipalPlane::centred(std::uint32_t position) const {
  std::vector<std::int32_t> room(mean_.size());
  const std::int32_t* direction = points_.direction(position, room.data());
  FloatRow row(mean_.size());
  for (std::size_t at = 0; at < row.size(); ++at) {
    row[at] = static_cast<float>(coordinate(direction[at], points_.factor(position)) - mean_[at]);
  }
  return row;
}

}  // namespace divgroup
