#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "backend/ranking.hpp"
#include "backend/space.hpp"

namespace divgroup {

/// What an order with scores picks by. It is worked out from exact gaps, in float64 and without
/// fused multiply-adds, so it is the same on every back end.
class Scoring {
 public:
  /// `scores` go by row.
  Scoring(const Space& space, std::span<const double> scores, double diversity)
      : ruler_(space.ruler()), diversity_(diversity), zero_gap_(space.gap_within(0)) {
    const Points points = space.points();
    merits_.reserve(points.size());
    for (const std::uint32_t row : points.rows) merits_.push_back(merit_of(scores[row], diversity));
  }

  [[nodiscard]] const Ruler& ruler() const { return ruler_; }
  [[nodiscard]] double diversity() const { return diversity_; }
  [[nodiscard]] std::span<const double> merits() const { return merits_; }

  [[nodiscard]] double priority(std::uint32_t position, Gap gap) const {
    return merits_[position] + bonus_of(ruler_.distance(gap), diversity_);
  }

  /// What Order::gaps holds for a pick: all the gaps of distance 0 are one.
  [[nodiscard]] Gap recorded(Gap gap) const { return std::max(gap, zero_gap_); }

 private:
  Ruler ruler_;
  double diversity_;
  Gap zero_gap_;
  std::vector<double> merits_;
};

/// The task's scoring must outlive the plan.
inline OrderPlan plan_of(const OrderTask& task, std::size_t points) {
  const std::size_t picks = task.start.size() + std::min(task.limit, points - task.start.size());
  OrderPlan plan = {.picks = picks,
                    .assign = task.assign,
                    .all_needed = task.assign || (task.radius == kNoGap && picks == points),
                    .ranking = {.radius = task.radius}};
  if (const Scoring* scoring = task.scoring)
    plan.ranking = {scoring->merits().data(), scoring->diversity(), scoring->ruler(), task.radius};
  return plan;
}

}  // namespace divgroup
