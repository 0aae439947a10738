#include "sampling/farthest_first/rounds.hpp"

#include <algorithm>
#include <utility>

#include "backend/scoring.hpp"
#include "sampling/farthest_first/copies.hpp"
#include "sampling/farthest_first/schedule.hpp"

namespace divgroup {
namespace {

class Rounds {
 public:
  Rounds(Multiplier& multiplier, std::size_t points, const OrderTask& task, const Tuning& tuning,
         ThreadTeam& team)
      : multiplier_(multiplier),
        task_(task),
        tuning_(tuning),
        standings_(points),
        ranking_(task, standings_),
        copies_(multiplier, standings_, ranking_),
        active_(points - task.start.size() - copies_.size()),
        schedule_(multiplier, standings_, ranking_, task, active_, tuning, team),
        picks_(task.start.begin(), task.start.end()) {}

  Order run(Pulse& pulse) {
    std::vector<Pick> fresh;
    for (const std::uint32_t position : task_.start) {
      fresh.push_back({position, static_cast<std::uint32_t>(fresh.size())});
    }
    schedule_.start_with(fresh);
    for (std::size_t accepted = 0; left() > 0 && active_ > 0; accepted = fresh.size()) {
      pulse.advance_to(order_.gaps.size());
      const Batch batch = schedule_.foremost(batch_size(accepted));
      if (batch.candidates.empty()) break;
      ++order_.work.rounds;
      fresh = accept(resolve_batch(batch, multiplier_.conflicts(batch.candidates), ranking_));
      active_ -= fresh.size();
      if (left() > 0 || task_.assign) schedule_.add(fresh, active_, left());
    }
    take_copies_ahead_of(ranking_.finish());

    if (task_.assign) assign();
    order_.picks.assign(picks_.begin() + std::ssize(task_.start), picks_.end());
    order_.work.copies = copies_.size();
    order_.work.trees = schedule_.trees();
    order_.work.multiplied = schedule_.multiplied();
    return std::move(order_);
  }

 private:
  [[nodiscard]] std::size_t left() const { return task_.limit - order_.gaps.size(); }

  /// Early on most candidates conflict, so the batch grows with the number that were accepted. The
  /// product of a batch with itself is extra work, so it stays a small part of the rows.
  [[nodiscard]] std::size_t batch_size(std::size_t accepted) const {
    if (tuning_.batch != 0) return std::min(tuning_.batch, multiplier_.work_sizes().batch);
    const WorkSizes work_sizes = multiplier_.work_sizes();
    const std::size_t most = std::max({active_ / 40, 4 * kPanel, work_sizes.least_batch});
    return std::min({2 * std::min(accepted, left()) + 32, most, work_sizes.batch});
  }

  /// Adds the turns to the order, as far as the limit allows.
  std::vector<Pick> accept(std::span<const Turn> turns) {
    std::vector<Pick> fresh;
    for (const auto& [standing, after] : turns) {
      take_copies_ahead_of(ranking_.place_of(standing));
      if (left() == 0) break;
      const auto rank = static_cast<std::uint32_t>(picks_.size());
      copies_.release(standing,
                      after == kNone ? standings_.owners[standing.position] : fresh[after].rank,
                      rank);
      fresh.push_back({standing.position, rank});
      take(standing);
    }
    return fresh;
  }

  void take_copies_ahead_of(Place other) {
    while (left() > 0) {
      const std::optional<Standing> copy = copies_.next_ahead_of(other);
      if (!copy) break;
      take(*copy);
    }
  }

  void take(Standing standing) {
    picks_.push_back(standing.position);
    order_.gaps.push_back(task_.scoring != nullptr ? task_.scoring->recorded(standing.gap)
                                                   : standing.gap);
    ranking_.remove(standing.position);
  }

  void assign() {
    schedule_.catch_up_all();
    copies_.assign(standings_);
    for (std::uint32_t rank = 0; rank < picks_.size(); ++rank)
      standings_.owners[picks_[rank]] = rank;
    order_.nearest.reserve(standings_.owners.size());
    for (const std::uint32_t rank : standings_.owners) order_.nearest.push_back(picks_[rank]);
  }

  Multiplier& multiplier_;
  const OrderTask& task_;
  Tuning tuning_;
  Standings standings_;
  Ranking ranking_;
  Copies copies_;
  std::size_t active_;  // the points that are neither picked nor copies
  Schedule schedule_;
  std::vector<std::uint32_t> picks_;  // by rank, so the start comes first
  Order order_;
};

}  // namespace

Order order_in_rounds(Multiplier& multiplier, std::size_t points, const OrderTask& task,
                      const Tuning& tuning, ThreadTeam& team, Pulse& pulse) {
  return Rounds(multiplier, points, task, tuning, team).run(pulse);
}

}  // namespace divgroup
