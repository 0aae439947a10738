#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/space.hpp"

namespace divgroup {

/// What an order with scores picks by. The host works it out from exact gaps, in float64 and
/// without fused multiply-adds, so it is the same on every back end.
class Scoring {
 public:
  /// `scores` go by row. The space must outlive this.
  Scoring(const Space& space, std::span<const double> scores, double diversity)
      : space_(space), diversity_(diversity), zero_gap_(space.gap_within(0)) {
    const Points points = space.points();
    merits_.reserve(points.size());
    for (const std::uint32_t row : points.rows) merits_.push_back(merit_of(scores[row], diversity));
  }

  [[nodiscard]] double diversity() const { return diversity_; }
  [[nodiscard]] std::span<const double> merits() const { return merits_; }

  /// A point's priority at distance 0.
  [[nodiscard]] double merit(std::uint32_t position) const { return merits_[position]; }

  /// What a gap adds to that. It never falls as the gap rises.
  [[nodiscard]] double bonus(Gap gap) const { return bonus_of(space_.distance(gap), diversity_); }

  [[nodiscard]] double priority(std::uint32_t position, Gap gap) const {
    return merit(position) + bonus(gap);
  }

  /// A gap up to which the point's priority is less than `rival`, or kNoGap. It may be too small.
  [[nodiscard]] Gap gap_behind(std::uint32_t position, double rival) const {
    const double lacking = rival - merit(position);
    if (!(lacking > 0) || diversity_ == 0) return kNoGap;
    const Gap gap = space_.ruler().gap_near(lacking / diversity_ * (1 - 0x1p-20));
    return priority(position, gap) < rival ? gap : kNoGap;
  }

  /// What Order::gaps holds for a pick: all the gaps of distance 0 are one.
  [[nodiscard]] Gap recorded(Gap gap) const { return std::max(gap, zero_gap_); }

 private:
  const Space& space_;
  double diversity_;
  Gap zero_gap_;
  std::vector<double> merits_;
};

}  // namespace divgroup
