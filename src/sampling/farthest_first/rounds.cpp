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
  /// The field must be without the start.
  Rounds(Field& field, std::size_t points, const OrderTask& task)
      : field_(field),
        task_(task),
        most_picks_(plan_of(task, points).picks),
        ranking_(plan_of(task, points).ranking),
        copies_(field.equal_points(), points, ranking_),
        picks_(task.start.begin(), task.start.end()) {}

  Order run(Pulse& pulse) {
    const std::vector<std::uint32_t> copies = copies_.positions();
    field_.remove(copies);
    std::vector<Pick> fresh;
    for (const std::uint32_t position : task_.start) {
      fresh.push_back({position, static_cast<std::uint32_t>(fresh.size())});
    }
    field_.start_with(fresh);
    picks_.reserve(most_picks_);
    order_.gaps.reserve(most_picks_);
    std::uint64_t rounds = 0;
    for (; left() > 0; ++rounds) {
      pulse.advance_to(order_.gaps.size());
      const Round round = field_.next_round(left());
      if (round.candidates.standings.empty()) break;
      fresh = accept(resolve_round(round, ranking_));
      if (left() > 0 || task_.assign) field_.add(fresh);
    }
    take_copies_ahead_of(ranking_.finish());

    if (task_.assign) assign();
    order_.picks.assign(picks_.begin() + std::ssize(task_.start), picks_.end());
    order_.work = field_.work();
    order_.work.copies = copies.size();
    order_.work.rounds = rounds;
    return std::move(order_);
  }

 private:
  [[nodiscard]] std::size_t left() const { return task_.limit - order_.gaps.size(); }

  /// Adds the turns to the order, as far as the limit allows.
  std::vector<Pick> accept(std::span<const Turn> turns) {
    std::vector<Pick> fresh;
    fresh.reserve(turns.size());
    for (const auto& [standing, owner, after] : turns) {
      if (copies_.any()) take_copies_ahead_of(ranking_.place_of(standing.position, standing.gap));
      if (left() == 0) break;
      const auto rank = static_cast<std::uint32_t>(picks_.size());
      if (copies_.any())
        copies_.release(standing, after == kNone ? owner : fresh[after].rank, rank);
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
  }

  void assign() {
    order_.nearest = field_.owners();
    copies_.assign(order_.nearest);
    for (std::uint32_t rank = 0; rank < picks_.size(); ++rank) order_.nearest[picks_[rank]] = rank;
    for (std::uint32_t& rank : order_.nearest) {
      if (rank >= picks_.size())
        throw InputError("the vectors changed during the call; give it a copy of them");
      rank = picks_[rank];
    }
  }

  Field& field_;
  const OrderTask& task_;
  std::size_t most_picks_;
  Ranking ranking_;
  Copies copies_;
  std::vector<std::uint32_t> picks_;  // by rank, so the start comes first
  Order order_;
};

}  // namespace

Order order_field(Field& field, std::size_t points, const OrderTask& task, Pulse& pulse) {
  field.remove(task.start);
  return Rounds(field, points, task).run(pulse);
}

Order order_in_rounds(OrderEngine& engine, std::size_t points, const OrderTask& task,
                      const Tuning& tuning, ThreadTeam& team, Pulse& pulse) {
  Schedule schedule(engine, points, plan_of(task, points), tuning, team);
  return order_field(schedule, points, task, pulse);
}

}  // namespace divgroup
