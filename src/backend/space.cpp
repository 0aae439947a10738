#include "backend/space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "divgroup/error.hpp"
#include "support/rounding.hpp"

namespace divgroup {

Space::Space(const Vectors& vectors, Metric metric)
    : Space(vectors.lengths(), vectors.detail(), vectors.dimensions(), metric) {
  directions_ = directions_of(vectors, centred_);
  on_device_ = gpu_matrix_of(vectors);
  is_here_ = on_device_ == nullptr;
}

Space::Space(const DeviceMatrix& matrix, const MeasuredRows& measured, Metric metric)
    : Space(measured.lengths, measured.detail, matrix.view.columns, metric) {
  on_device_ = &matrix;
}

Space::Space(std::span<const double> lengths, const Vectors::Detail& detail, std::size_t dimensions,
             Metric metric)
    : all_rows_(lengths.size()),
      dimensions_(dimensions),
      stride_(round_up(dimensions, 4)),
      ruler_{.euclidean = metric == Metric::kEuclidean, .noise = cosine_noise(stride_)},
      detail_(&detail),
      centred_(metric == Metric::kEuclidean && !detail.lengths.empty()) {
  rows_.reserve(lengths.size());
  for (std::uint32_t row = 0; row < lengths.size(); ++row) {
    if (metric == Metric::kEuclidean || lengths[row] != 0) rows_.push_back(row);
  }
  if (metric != Metric::kEuclidean) return;
  if (centred_) lengths = detail.lengths;
  double longest = 0;
  for (const std::uint32_t row : rows_) {
    longest = std::max(longest, factors_.emplace_back(lengths[row]));
    if (std::isinf(longest)) {
      throw InputError(fmt::format(
          "row {} (counting from 0) is too long for a float64 to hold; scale the matrix down",
          row));
    }
  }
  std::frexp(longest, &ruler_.exponent);
  for (double& factor : factors_) factor = std::ldexp(factor, -ruler_.exponent);
}

std::uint32_t Space::position_of(std::size_t row) const {
  const auto found = std::ranges::lower_bound(rows_, row);
  return found != rows_.end() && *found == row ? static_cast<std::uint32_t>(found - rows_.begin())
                                               : kNoWord;
}

Gap Space::gap_within(double radius) const {
  Gap gap = 0;
  for (Gap bit = Gap{1} << 62; bit != 0; bit /= 2) {
    if (distance(gap | bit) <= radius) gap |= bit;
  }
  return gap;
}

}  // namespace divgroup
