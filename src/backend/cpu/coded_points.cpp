#include "backend/cpu/coded_points.hpp"

#include <algorithm>
#include <numeric>

#include "support/prefetch.hpp"

namespace divgroup::cpu {
namespace {

/// The median of each dimension over a sample, which a few far points do not move.
Centre centre_of(const Points& points) {
  std::vector<float> column(std::min<std::size_t>(points.size(), 127));
  const auto middle = column.begin() + std::ssize(column) / 2;
  Centre centre;
  double squared = 0;
  for (std::size_t i = 0; i < points.stride; ++i) {
    for (std::size_t index = 0; index < column.size(); ++index) {
      const std::size_t position = index * points.size() / column.size();
      column[index] = static_cast<float>(points[position][i] * points.factor(position));
    }
    std::ranges::nth_element(column, middle);
    centre.values.push_back(*middle);
    squared += double{*middle} * *middle;
  }
  centre.length = static_cast<float>(std::sqrt(squared));
  return centre;
}

}  // namespace

CodedPoints::CodedPoints(const Points& points, const Kernels& kernels, ThreadTeam& team,
                         const Pulse& pulse)
    : points_(points),
      kernels_(kernels),
      noise_(gap_noise(points.euclidean(), points.stride)),
      centre_(centre_of(points)),
      table_(points.size(), points.stride) {
  // Large tasks keep two threads from waiting on one fresh huge page.
  const std::size_t piece = 1 + std::min((1 << 21) / stride(), points.size() / (4 * team.size()));
  team.run_ranges(points.size(), piece, [&](std::size_t begin, std::size_t end, unsigned thread) {
    if (thread == 0) pulse();
    LargeVector<float> values = float_row();
    for (std::size_t position = begin; position < end; ++position) {
      encode(static_cast<std::uint32_t>(position), kLeastScale, values, table_, position);
    }
  });
}

void CodedPoints::encode(std::uint32_t position, float least_scale, std::span<float> values,
                         CodeTable& into, std::size_t row) const {
  const auto factor = static_cast<float>(points_.factor(position));
  loops().shift(points_[position], factor, centre_.values.data(), stride(), values.data());
  const Rounded rounded = loops().encode(values.data(), stride(), least_scale, into.codes(row));
  into.coded[row] = coded_from(rounded.scale, rounded.codes_squared, rounded.error_squared, factor,
                               centre_.length, stride());
}

void CodedPoints::measure(std::span<const Pair> pairs, Gap* gaps) const {
  constexpr std::size_t kLookAhead = 8;
  for (std::size_t i = 0; i < pairs.size() + kLookAhead; ++i) {
    if (i + kLookAhead < pairs.size()) __builtin_prefetch(&points_.rows[pairs[i + kLookAhead].a]);
    if (i < pairs.size()) {
      prefetch(pairs[i].a);
      if (i == 0 || pairs[i].b != pairs[i - 1].b) prefetch(pairs[i].b);
    }
    if (i >= kLookAhead)
      gaps[i - kLookAhead] = gap(pairs[i - kLookAhead].a, pairs[i - kLookAhead].b);
  }
}

std::vector<std::uint32_t> first_indices(std::size_t count) {
  std::vector<std::uint32_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace divgroup::cpu
