#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sampling/farthest_first/field.hpp"

namespace divgroup {

/// Chooses when each row meets each pick, in one of two ways.
///
/// At first rows *wait*. Picks are only listed, and a row catches up with the list when its stale
/// gap puts it among the foremost, until it falls back again. That is exact because a stale gap is
/// an upper bound. It saves most of the work of an order that stops early.
///
/// Once a sample shows that most picks lie far from most rows, the rows go into a *tree*. From then
/// on each pick at once meets the leaves whose ball it touches, and no others.
class Schedule final : public Field {
 public:
  /// Positions from `points` on are guests.
  Schedule(OrderEngine& engine, std::size_t points, const OrderPlan& plan, const Tuning& tuning,
           ThreadTeam& team);

  void remove(std::span<const std::uint32_t> positions) override;
  std::vector<EqualPoint> equal_points() override { return engine_.equal_points(); }
  void start_with(std::span<const Pick> picks) override;
  Round next_round(std::size_t left) override;
  void add(std::span<const Pick> picks) override;
  std::vector<std::uint32_t> owners() override;
  [[nodiscard]] OrderWork work() const override;

  /// The candidates of next_round(), of which there are at most `most`.
  Candidates foremost(std::size_t left, std::size_t most, bool for_conflicts = false);

  /// Whether rows may still have to meet a pick that was added before.
  [[nodiscard]] bool has_list() const { return !listed_.empty(); }

  /// Brings every row that still matters up to date.
  void empty_list();

 private:
  /// About how many active points there are on all machines.
  [[nodiscard]] std::size_t all_active() const {
    return static_cast<std::size_t>(static_cast<double>(active_) / plan_.share);
  }

  [[nodiscard]] std::size_t batch_size(std::size_t left) const;
  void meet(std::span<const Pick> picks);
  [[nodiscard]] bool tree_would_pay();
  void build_tree();

  OrderEngine& engine_;
  std::size_t points_;
  OrderPlan plan_;
  Tuning tuning_;
  ThreadTeam& team_;
  WorkSizes work_sizes_;
  Gap needed_;  // rows with this gap or less need never meet another pick

  std::size_t active_;                 // the points that are neither picked nor copies
  std::size_t accepted_ = 0;           // of the last round's candidates
  std::vector<std::uint32_t> listed_;  // positions
  std::size_t picks_ = 0;              // all so far
  std::size_t next_sample_ = 0;        // the number of picks at which to consider a tree again
  double wake_per_candidate_ = 1e9;    // at first no row has a gap

  std::uint64_t wasted_ = 0;  // in the present tree
  OrderWork work_;
};

}  // namespace divgroup
