#include "sampling/direct/lazy_order.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace divgroup {
namespace {

constexpr double kOut = -HUGE_VAL;
constexpr double kLowestBar = -DBL_MAX;

}  // namespace

/// Every step rounds as Scoring's does, and never falls as the distance rises. So bounds on the
/// distance give bounds on the priority.
inline double LazyOrder::priority(std::uint32_t row, double distance) const {
  if (task_->merits.empty()) return distance;
  const double real = task_->unit == 0 ? distance : std::ldexp(distance, -task_->unit);
  return task_->merits[row] + bonus_of(std::max(real, 0.0), task_->diversity);
}

inline double LazyOrder::ceiling_of(std::uint32_t row) const {
  const double distance = rows_.above(state_[row].nearest);
  return distance < radius_ ? kOut : priority(row, distance);
}

/// For a row that has met every pick.
inline double LazyOrder::floor_of(std::uint32_t row) const {
  const double distance = rows_.below(state_[row].nearest);
  return distance > radius_ ? priority(row, distance) : kLowestBar;
}

bool LazyOrder::has_clear_owner(std::uint32_t row) const {
  return rows_.below(state_[row].second) > rows_.above(state_[row].nearest);
}

inline void LazyOrder::meet_next_picks(std::uint32_t row) {
  Row now = state_[row];
  const std::size_t count = std::min(picks_.size() - now.seen, cpu::kRowsMet);
  float distances[cpu::kRowsMet];
  rows_.measure(row, {&picks_[now.seen], count}, distances);
  for (const float distance : std::span(distances, count)) {
    now.owner += (now.seen++ - now.owner) * static_cast<std::uint32_t>(distance < now.nearest);
    now.second = std::min(now.second, std::max(now.nearest, distance));
    now.nearest = std::min(now.nearest, distance);
  }
  state_[row] = now;
}

/// Has a row meet picks until it falls below the bar. Returns the bar, which it may raise.
inline double LazyOrder::wake(std::uint32_t row, double bar) {
  while (ceilings_[row] >= bar) {
    if (state_[row].seen == picks_.size()) return std::max(bar, floor_of(row));
    meet_next_picks(row);
    ceilings_[row] = ceiling_of(row);
  }
  return bar;
}

/// Returns a priority that some row is sure to have. All that may reach it have met every pick.
double LazyOrder::wake_all() {
  std::atomic<double> shared_bar = wake(leader_, kLowestBar);
  team_.run_ranges(rows_.size(), rows_.rows_in_task(team_),
                   [&](std::size_t begin, std::size_t end, unsigned) {
                     double bar = shared_bar.load(std::memory_order_relaxed);
                     const double* ceilings = ceilings_.data();
                     for (auto row = static_cast<std::uint32_t>(begin); row < end; ++row) {
                       if (ceilings[row] >= bar) bar = raise_bar(shared_bar, wake(row, bar));
                     }
                   });
  return shared_bar;
}

std::uint32_t LazyOrder::next_pick() {
  const double bar = wake_all();
  std::uint32_t first = 0;
  double highest = kOut;
  double second_highest = kOut;
  for (std::uint32_t row = 0; row < rows_.size(); ++row) {
    const double ceiling = ceilings_[row];
    if (ceiling <= second_highest) continue;
    second_highest = std::min(highest, ceiling);
    leader_ = ceiling > highest ? std::exchange(first, row) : row;
    highest = std::max(highest, ceiling);
  }
  if (highest == kOut) return kNone;
  if (second_highest < bar && bar > kLowestBar) return first;
  const std::uint32_t winner = decide_exactly(bar);
  if (winner == leader_) leader_ = first;
  return winner;
}

std::uint32_t LazyOrder::decide_exactly(double bar) {
  const bool scored = !task_->merits.empty();
  const Ruler ruler = scored ? task_->ruler() : Ruler{};
  const auto exact_priority = [&](std::uint32_t row, Gap gap) {
    return task_->merits[row] + bonus_of(ruler.distance(gap), task_->diversity);
  };
  settled_.resize(rows_.size());
  std::uint32_t best = kNone;
  const auto beats_best = [&](std::uint32_t row) {
    if (best == kNone) return true;
    const Gap gap = settled_[row].gap;
    const Gap rival = settled_[best].gap;
    return scored ? exact_priority(row, gap) > exact_priority(best, rival) : gap > rival;
  };
  for (std::uint32_t row = 0; row < rows_.size(); ++row) {
    if (ceilings_[row] < bar || !beats_best(row)) continue;  // a stale gap is an upper bound
    if (settle(row).gap <= task_->order.radius) {
      ceilings_[row] = kOut;
    } else if (beats_best(row)) {
      best = row;
    }
  }
  return best;
}

/// For a row that has met every pick.
const LazyOrder::Settled& LazyOrder::settle(std::uint32_t row) {
  settled_.resize(rows_.size());
  Settled& settled = settled_[row];
  const Row& state = state_[row];
  const auto offer = [&](std::uint32_t rank) {
    const Gap gap = task_->exact(row, picks_[rank]);
    if (gap < settled.gap) settled = {gap, rank, settled.seen};
  };
  if (has_clear_owner(row)) {
    if (state.owner >= settled.seen) offer(state.owner);
    settled.seen = state.seen;
  }
  while (settled.seen < state.seen) {
    const std::size_t count = std::min<std::size_t>(state.seen - settled.seen, cpu::kRowsMet);
    float distances[cpu::kRowsMet];
    rows_.measure(row, {&picks_[settled.seen], count}, distances);
    for (const float distance : std::span(distances, count)) {
      if (rows_.below(distance) <= rows_.above(state.nearest)) offer(settled.seen);
      ++settled.seen;
    }
  }
  return settled;
}

std::vector<std::uint32_t> LazyOrder::nearest_picks(const Tick& tick) {
  std::vector<std::uint32_t> nearest(rows_.size(), kNone);
  for (const std::uint32_t pick : picks_) nearest[pick] = pick;
  for (std::uint32_t row = 0; row < rows_.size(); ++row) {
    if (nearest[row] != kNone) continue;
    if (row % 1024 == 0) tick(picks_.size() - task_->order.start.size(), task_->order.limit);
    while (state_[row].seen < picks_.size()) meet_next_picks(row);
    nearest[row] = picks_[has_clear_owner(row) ? state_[row].owner : settle(row).owner];
  }
  return nearest;
}

Order LazyOrder::run(const LazyTask& task, const Tick& tick) {
  task_ = &task;
  const auto radius = static_cast<double>(task.order.radius);
  radius_ = radius < 0 ? -HUGE_VAL : rows_.euclidean() ? std::sqrt(radius) : radius * 0x1p-61;
  least_distance_ = INFINITY;
  picks_.assign(task.order.start.begin(), task.order.start.end());
  settled_.clear();
  state_.assign(rows_.size(), {});
  ceilings_.resize(rows_.size());
  for (std::uint32_t row = 0; row < rows_.size(); ++row) {
    if (picks_.front() == rows_.likely_first())
      state_[row] = {.nearest = rows_.from_likely_first(row), .seen = 1};
    ceilings_[row] = rows_.vanishes(row) ? kOut : ceiling_of(row);
  }
  for (const std::uint32_t pick : picks_) ceilings_[pick] = kOut;
  leader_ = static_cast<std::uint32_t>(std::ranges::max_element(ceilings_) - ceilings_.begin());

  Order order;
  for (std::size_t done = 0; done < task.order.limit; ++done) {
    tick(done, task.order.limit);
    const std::uint32_t pick = next_pick();
    if (pick == kNone) break;
    if (task.gaps) order.gaps.push_back(settle(pick).gap);
    least_distance_ = std::min(least_distance_, rows_.below(state_[pick].nearest));
    ceilings_[pick] = kOut;
    picks_.push_back(pick);
  }
  order.picks.assign(picks_.begin() + std::ssize(task.order.start), picks_.end());
  if (task.order.assign) order.nearest = nearest_picks(tick);
  return order;
}

}  // namespace divgroup
