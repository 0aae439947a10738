#include "sampling/farthest_first/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sampling/farthest_first/horizon.hpp"
#include "sampling/farthest_first/tree_shape.hpp"
#include "support/random.hpp"

namespace divgroup {

Schedule::Schedule(Multiplier& multiplier, Standings& standings, Ranking& ranking,
                   const OrderTask& task, std::size_t active, const Tuning& tuning,
                   ThreadTeam& team)
    : multiplier_(multiplier),
      standings_(standings),
      ranking_(ranking),
      task_(task),
      tuning_(tuning),
      team_(team),
      work_sizes_(multiplier.work_sizes()),
      active_(active),
      needed_(task.assign ? kNoGap : task.radius),
      all_needed_(task.assign || (task.radius == kNoGap && task.limit >= active)),
      next_sample_(tuning.tree_after != 0 ? tuning.tree_after : work_sizes_.tree_picks / 4) {}

void Schedule::start_with(std::span<const Pick> picks) {
  for (std::size_t done = 0; done < picks.size();) {
    const std::size_t count = std::min({picks.size() - done, done + kPanel, work_sizes_.batch});
    done += count;
    add(picks.subspan(done - count, count), active_,
        picks.size() - done + std::min(task_.limit, active_));
  }
}

void Schedule::add(std::span<const Pick> picks, std::size_t active, std::size_t to_come) {
  active_ = active;
  if (active == 0 || picks.empty()) return;
  if (trees_ > 0) {
    const TreeWork work = multiplier_.meet_in_tree(picks, standings_);
    multiplied_ += work.pairs;
    wasted_ += work.wasted;
    // Picks leave holes in the leaves. Once those have cost twice what a new tree does, build one.
    if (wasted_ > 2 * active * (tuning_.tree_after != 0 ? 1 : work_sizes_.tree_picks)) build_tree();
    return;
  }
  picks_ += picks.size();
  multiplier_.list_picks(picks);
  for (const Pick& pick : picks) listed_.push_back(pick.position);
  if (picks_ >= next_sample_) {
    next_sample_ = picks_ > active / 16 ? SIZE_MAX : picks_ + picks_ / 2;
    if (tuning_.tree_after != 0 || tree_would_pay(to_come)) {
      empty_list();
      return build_tree();
    }
  }
  // A long list leaves the cache, and is worth its memory only to rows that may never meet it.
  if (all_needed_ &&
      listed_.size() >= (tuning_.batch != 0 ? 4 * tuning_.batch : work_sizes_.list)) {
    empty_list();
  }
}

std::vector<std::uint32_t> Schedule::needed_rows() const {
  return rows_ahead_of(standings_.gaps, {needed_, 0}, team_);
}

void Schedule::empty_list() {
  catch_up(needed_rows(), {needed_});
  multiplier_.forget_picks();
  listed_.clear();
  std::ranges::fill(standings_.seen, 0);
}

Batch Schedule::foremost(std::size_t size) {
  const std::span<const Priority> priorities = ranking_.priorities();
  const Place finish = ranking_.finish();
  std::vector<Place> found;
  Place horizon;
  for (bool enough = false; !enough;) {
    const auto most = static_cast<double>(std::max(2 * size, active_ / 3));
    const double wanted = 1.25 * static_cast<double>(size);
    const double wake = std::clamp(wanted * wake_per_candidate_, wanted, most);
    horizon = estimate_horizon(priorities, static_cast<std::size_t>(wake));
    if (ahead(finish, horizon)) horizon = finish;
    const std::vector<std::uint32_t> rows = rows_ahead_of(priorities, horizon, team_);
    const bool any_behind = catch_up(rows, ranking_.horizon_at(horizon, rows));
    const bool any_stale = ranking_.refresh(rows) || any_behind;
    found.clear();
    for (const std::uint32_t row : rows) {
      if (const Place place = {priorities[row], row}; ahead(place, horizon)) found.push_back(place);
    }
    // Most of the rows that wake fall back. Learn how many it takes.
    const double shortfall = wanted / static_cast<double>(found.size() + 1);
    wake_per_candidate_ =
        any_stale ? wake / wanted * std::clamp(std::sqrt(shortfall), 0.25, 1.5) : 1;
    enough = 2 * found.size() >= size || !any_stale || horizon == finish;
  }
  const auto in_order = [](const auto& a, const auto& b) { return ahead(a, b); };
  if (found.size() > size) {
    std::nth_element(found.data(), found.data() + size, found.data() + found.size(), in_order);
    horizon = found[size];
    found.resize(size);
  }
  Batch batch = {.candidates = {}, .cutoff = horizon};
  batch.candidates.reserve(found.size());
  for (const Place& place : found) batch.candidates.push_back(standings_.of(place.position));
  std::ranges::sort(batch.candidates, in_order);
  return batch;
}

void Schedule::catch_up_all() { catch_up(rows_ahead_of(standings_.gaps, {}, team_), {}); }

bool Schedule::catch_up(std::span<const std::uint32_t> rows, Horizon horizon) {
  if (listed_.empty()) return false;
  const std::size_t panels = listed_.size() / kPanel + 1;
  const auto bucket_of = [&](std::uint32_t row) {
    return standings_.seen[row] == listed_.size() ? panels : standings_.seen[row] / kPanel;
  };
  std::vector<std::uint32_t> starts(panels + 2);
  for (const std::uint32_t row : rows) ++starts[bucket_of(row) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const std::size_t stale = starts[panels];
  if (stale == 0) return false;
  LargeVector<std::uint32_t> sorted(rows.size());
  for (const std::uint32_t row : rows) sorted[starts[bucket_of(row)]++] = row;
  horizon.meet_all = all_needed_;
  multiplied_ += multiplier_.catch_up(std::span(sorted).first(stale), horizon, standings_);
  return true;
}

/// A leaf is about as wide as the distance from its rows to their nearest picks, and its ball
/// reaches as far again. So a pick misses the ball if it is over twice that distance from a row.
bool Schedule::tree_would_pay(std::size_t to_come) {
  constexpr std::size_t kSide = 32;
  to_come = std::min(to_come, active_ + task_.start.size());
  if (to_come < 2 * work_sizes_.tree_picks) return false;
  const std::vector<std::uint32_t> active = needed_rows();
  if (active.size() < kSide * kPanel) return false;
  std::vector<std::uint32_t> rows(kSide);
  for (std::size_t i = 0; i < kSide; ++i) rows[i] = active[i * active.size() / kSide];
  catch_up(rows, {});

  Random random(0);
  std::vector<Pair> pairs(kSide * kSide);
  for (std::size_t i = 0; i < kSide * kSide; ++i) {
    pairs[i] = {rows[i / kSide],
                listed_[listed_.size() - 1 - random.below(listed_.size() / 2 + 1)]};
  }
  const std::vector<Gap> gaps = multiplier_.measure(pairs);
  std::size_t near = 0;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    near += gaps[i] / 4 <= standings_.gaps[pairs[i].a] ? 1 : 0;
  }
  // Waiting alone saves about two thirds of a short order.
  const bool short_order = !task_.assign && to_come < active.size() / 4;
  return near < pairs.size() / (short_order ? 5 : 2);
}

void Schedule::build_tree() {
  const std::size_t branch_rows = tuning_.tile != 0 ? tuning_.tile : SIZE_MAX;
  for (auto& rows : multiplier_.divide_for_trees(needed_rows())) {
    multiplier_.build_tree(shape_tree(std::move(rows), branch_rows, multiplier_, team_),
                           standings_);
  }
  wasted_ = 0;
  ++trees_;
}

}  // namespace divgroup
