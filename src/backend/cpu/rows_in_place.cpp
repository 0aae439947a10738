#include <algorithm>

#include "backend/simd.hpp"

// Works the directions of rows in place out again, as a pair needs them.
namespace divgroup::cpu {
namespace {

/// A row that the loops take, unless it is zero, narrow, or near the ends of float64.
class QuickRow {
 public:
  QuickRow(const Kernels& kernels, const Directions& directions, std::size_t row)
      : origin_(directions.origin) {
    if (!Directions::is_plain(directions.lengths[row])) return;
    values_ = directions.in_place->row(row);
    scale_ = RowLength{directions.lengths[row]}.scale();
    if (2 * values_.columns >= kernels.direct.step)
      write_ = kernels.direct.directions[static_cast<int>(values_.type)];
  }

  explicit operator bool() const { return write_ != nullptr; }

  /// Writes a part of the direction, with any padding that it reaches.
  void write(std::size_t first, std::size_t count, std::int32_t* direction) const {
    std::fill_n(direction + count - 4, 4, 0);
    write_(static_cast<const char*>(values_.data) + first * size_of(values_.type),
           origin_ != nullptr ? origin_ + first : nullptr, scale_,
           std::min(count, values_.columns - first), direction);
  }

 private:
  const double* origin_;
  MatrixView values_;
  double scale_ = 0;
  WriteDirection write_ = nullptr;
};

}  // namespace

const std::int32_t* direction_of(const Kernels& kernels, const Directions& directions,
                                 std::size_t row, std::int32_t* room) {
  if (directions.in_place == nullptr) return directions.held + row * directions.stride;
  const QuickRow quick(kernels, directions, row);
  if (!quick) return directions.of(row, room);
  quick.write(0, directions.stride, room);
  return room;
}

Gap gap_in_place(const Kernels& kernels, const Points& points, std::size_t a, std::size_t b) {
  constexpr std::size_t kPart = 1024;
  constexpr std::size_t kLongestPart = kPart + 32;  // so that the last is never too short
  alignas(64) std::int32_t x[kLongestPart];
  alignas(64) std::int32_t y[kLongestPart];
  const Gap of_no_terms = points.euclidean() ? 0 : cosine_gap(0);
  const auto gap_of = [&](std::size_t count) {
    if (!points.euclidean()) return kernels.order.cosine_gap(x, y, count);
    return kernels.order.euclidean_gap(x, points.factors[a], y, points.factors[b], count);
  };
  const QuickRow rows[2] = {{kernels, points.directions, points.row(a)},
                            {kernels, points.directions, points.row(b)}};
  if (!rows[0] || !rows[1]) {
    if (points.stride > kLongestPart) return plain_gap(points, a, b);
    points.direction(a, x);
    points.direction(b, y);
    return gap_of(points.stride);
  }
  Gap gap = of_no_terms;
  for (std::size_t first = 0, count = 0; first < points.stride; first += count) {
    count = points.stride - first <= kLongestPart ? points.stride - first : kPart;
    rows[0].write(first, count, x);
    rows[1].write(first, count, y);
    gap += gap_of(count) - of_no_terms;
  }
  return gap;
}

}  // namespace divgroup::cpu
