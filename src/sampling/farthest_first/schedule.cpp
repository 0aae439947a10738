#include "sampling/farthest_first/schedule.hpp"

#include <algorithm>
#include <cmath>

#include "sampling/farthest_first/tree_shape.hpp"
#include "support/random.hpp"

namespace divgroup {

Schedule::Schedule(OrderEngine& engine, std::size_t points, const OrderPlan& plan,
                   const Tuning& tuning, ThreadTeam& team)
    : engine_(engine),
      points_(points),
      plan_(plan),
      tuning_(tuning),
      team_(team),
      work_sizes_(engine.work_sizes()),
      needed_(plan.assign ? kNoGap : plan.ranking.radius),
      active_(points),
      next_sample_(tuning.tree_after != 0 ? tuning.tree_after : work_sizes_.tree_picks / 4) {}

void Schedule::remove(std::span<const std::uint32_t> positions) {
  engine_.remove(positions);
  active_ -= positions.size();
}

void Schedule::start_with(std::span<const Pick> picks) {
  while (!picks.empty()) {
    const std::size_t count = std::min({picks.size(), picks_ + kPanel, work_sizes_.batch});
    meet(picks.first(count));
    picks = picks.subspan(count);
  }
}

void Schedule::add(std::span<const Pick> picks) {
  accepted_ = std::ranges::count_if(picks, [&](Pick pick) { return pick.position < points_; });
  active_ -= accepted_;
  for (std::size_t first = 0; first < picks.size(); first += work_sizes_.batch)
    meet(picks.subspan(first, std::min(work_sizes_.batch, picks.size() - first)));
}

void Schedule::meet(std::span<const Pick> picks) {
  if (active_ == 0) return;
  picks_ += picks.size();
  if (work_.trees > 0) {
    wasted_ += engine_.meet_in_tree(picks);
    // Picks leave holes in the leaves. Once those have cost twice what a new tree does, build one.
    if (wasted_ > 2 * active_ * (tuning_.tree_after != 0 ? 1 : work_sizes_.tree_picks))
      build_tree();
    return;
  }
  engine_.list_picks(picks);
  for (const Pick& pick : picks) listed_.push_back(pick.position);
  if (picks_ >= next_sample_) {
    next_sample_ = picks_ > all_active() / 16 ? SIZE_MAX : picks_ + picks_ / 2;
    if (tuning_.tree_after != 0 || tree_would_pay()) {
      empty_list();
      return build_tree();
    }
  }
  // A long list leaves the cache, and is worth its memory only to rows that may never meet it.
  if ((plan_.all_needed || (needed_ == kNoGap && plan_.picks >= picks_ + all_active())) &&
      listed_.size() >= (tuning_.batch != 0 ? 4 * tuning_.batch : work_sizes_.list)) {
    empty_list();
  }
}

void Schedule::empty_list() {
  engine_.catch_up(needed_);
  engine_.forget_picks();
  listed_.clear();
}

/// Early on most candidates conflict, so the batch grows with the number that were accepted. The
/// product of a batch with itself is extra work, so it stays a small part of the rows.
std::size_t Schedule::batch_size(std::size_t left) const {
  const WorkSizes sizes = engine_.work_sizes();
  if (tuning_.batch != 0) return std::min(tuning_.batch, sizes.batch);
  const std::size_t most = std::max({active_ / 40, 4 * kPanel, sizes.least_batch});
  return std::min({2 * std::min(accepted_, left) + 32, most, sizes.batch});
}

Candidates Schedule::foremost(std::size_t left, std::size_t most, bool for_conflicts) {
  if (active_ == 0) return {.cutoff = plan_.ranking.finish()};
  const std::size_t size = std::min(batch_size(left), most);
  const double wanted = 1.25 * static_cast<double>(size);
  const auto most_woken = static_cast<double>(std::max(2 * size, active_ / 3));
  while (true) {
    const double wake = std::clamp(wanted * wake_per_candidate_, wanted, most_woken);
    Woken woken = engine_.wake({static_cast<std::size_t>(wake), size, for_conflicts});
    ++work_.wakes;
    // Most of the rows that wake fall back. Learn how many it takes.
    const double shortfall = wanted / static_cast<double>(woken.found + 1);
    wake_per_candidate_ =
        woken.any_stale ? wake / wanted * std::clamp(std::sqrt(shortfall), 0.25, 1.5) : 1;
    if (2 * woken.found >= size || !woken.any_stale || woken.all_woke)
      return std::move(woken.candidates);
  }
}

Round Schedule::next_round(std::size_t left) {
  Round round = {foremost(left, SIZE_MAX, true), {}};
  if (!round.candidates.standings.empty())
    round.conflicts = engine_.conflicts(round.candidates.standings);
  return round;
}

std::vector<std::uint32_t> Schedule::owners() {
  if (active_ > 0) engine_.catch_up(kNoGap);
  return engine_.owners();
}

OrderWork Schedule::work() const {
  OrderWork work = work_;
  work.multiplied = engine_.multiplied();
  return work;
}

/// A leaf is about as wide as the distance from its rows to their nearest picks, and its ball
/// reaches as far again. So a pick misses the ball if it is over twice that distance from a row.
bool Schedule::tree_would_pay() {
  constexpr std::size_t kSide = 32;
  const std::size_t to_come = std::min(plan_.picks - picks_, all_active() + picks_);
  if (to_come < 2 * work_sizes_.tree_picks) return false;
  const std::vector<std::uint32_t> active = engine_.rows_beyond(needed_);
  if (active.size() < kSide * kPanel) return false;
  std::vector<std::uint32_t> rows(kSide);
  for (std::size_t i = 0; i < kSide; ++i) rows[i] = active[i * active.size() / kSide];
  const std::vector<Gap> nearest = engine_.exact_gaps(rows);

  Random random(0);
  std::vector<Pair> pairs(kSide * kSide);
  for (std::size_t i = 0; i < kSide * kSide; ++i) {
    pairs[i] = {rows[i / kSide],
                listed_[listed_.size() - 1 - random.below(listed_.size() / 2 + 1)]};
  }
  const std::vector<Gap> gaps = engine_.measure(pairs);
  std::size_t near = 0;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    near += gaps[i] / 4 <= nearest[i / kSide] ? 1 : 0;
  }
  // Waiting alone saves about two thirds of a short order.
  const bool short_order = !plan_.assign && static_cast<double>(to_come) * plan_.share <
                                                static_cast<double>(active.size()) / 4;
  return near < pairs.size() / (short_order ? 5 : 2);
}

void Schedule::build_tree() {
  const std::size_t branch_rows = tuning_.tile != 0 ? tuning_.tile : SIZE_MAX;
  for (auto& rows : engine_.divide_for_trees(engine_.rows_beyond(needed_))) {
    engine_.build_tree(shape_tree(std::move(rows), branch_rows, engine_, team_));
  }
  wasted_ = 0;
  ++work_.trees;
}

}  // namespace divgroup
