#include "sampling/direct/float_rows.hpp"

#include <algorithm>
#include <cmath>

#include "backend/ruler.hpp"
#include "support/prefetch.hpp"

// A term of a sum passes through at most kStepsInRun additions in its run, one for each run, and 16
// other roundings. So a sum is off by at most `rounding` times the sum of its terms' sizes.
//
// Cosine. That is `rounding` of |x||y| for the product, and half as much for each length. The steps
// from those to a distance round 8 times more. The exact distance differs from the real one by the
// directions' rounding, and by what Ruler counts as 0: each is about sqrt(columns) / 2^30.
//
// Euclidean. All terms are positive, so the error is relative. The exact coordinates are each
// within a unit, which data/centring.hpp puts at no more than 68 / 2^30 of the farthest distance
// from any one row.
//
// Within the ranges that survey() allows, nothing overflows, and what underflows is far below
// these.
namespace divgroup {

bool FloatRows::survey(std::span<const void* const> rows, cpu::Stored type, std::size_t columns,
                       bool euclidean, std::uint32_t likely_first, ThreadTeam& team) {
  rows_ = rows;
  columns_ = columns;
  euclidean_ = euclidean;
  meet_ = (euclidean ? kernels_.squared_distances : kernels_.products)[static_cast<int>(type)];
  likely_first_ = likely_first;
  inverse_lengths_.resize(rows.size());
  from_first_.resize(rows.size());
  const std::size_t ahead_bytes =
      std::min<std::size_t>(columns * (type >= cpu::Stored::kFloat32 ? 4 : 2), 4096);
  team.run_ranges(rows.size(), rows_in_task(team), [&](std::size_t row, std::size_t end, unsigned) {
    for (float sums[cpu::kRowsMet] = {}; row < end; ++row) {
      if (row + 2 < rows.size()) prefetch(rows[row + 2], ahead_bytes);
      const void* const others[] = {rows[likely_first], rows[row]};
      meet_(rows[row], others, euclidean ? 1 : 2, columns, sums);
      from_first_[row] = sums[0];
      inverse_lengths_[row] = sums[1];
    }
  });

  const auto in_range = [](float squares) { return squares >= 0x1p-50F && squares <= 0x1p100F; };
  float farthest = 0;
  for (std::uint32_t row = 0; row < size(); ++row) {
    float& squares = euclidean ? from_first_[row] : inverse_lengths_[row];
    if (euclidean ? std::isnan(squares) : squares != 0 && !in_range(squares)) return false;
    farthest = std::max(farthest, squares);
    if (!euclidean && squares != 0) squares = 1 / std::sqrt(squares);
  }
  for (std::uint32_t row = 0; row < size(); ++row)
    from_first_[row] = distance_of(from_first_[row], row, likely_first);

  const std::size_t runs = divide_up(columns, cpu::kStepsInRun * kernels_.step);
  const double rounding = 0x1.01p-24 * static_cast<double>(cpu::kStepsInRun + runs + 16);
  const double root = std::sqrt(static_cast<double>(columns + 3));
  relative_ = euclidean ? rounding : 0;
  if (!euclidean) {
    absolute_ = 2 * rounding + 0x1p-20 + 0x1p-28 * (root + 1);
  } else if (type == cpu::Stored::kInt32) {
    absolute_ = 0x1p-10;
  } else {
    absolute_ = 2 * root * 70 * 0x1p-30 * std::sqrt(farthest);
    return in_range(farthest);
  }
  return true;
}

double FloatRows::resolution() const { return kResolvedErrors * absolute_; }

std::size_t FloatRows::rows_in_task(const ThreadTeam& team) const {
  constexpr std::size_t kLeastValues = 1 << 17;
  if (team.size() == 1) return rows_.size();
  return std::max(divide_up(kLeastValues, columns_), rows_.size() / (8 * std::size_t{team.size()}));
}

}  // namespace divgroup
