#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/multiplier.hpp"
#include "sampling/farthest_first/candidates.hpp"

namespace divgroup {

/// Chooses when each row meets each pick, in one of two ways.
///
/// At first rows *wait*. Picks are only listed, and a row catches up with the list when its stale
/// gap puts it among the foremost, until it falls back again. That is exact because a stale gap is
/// an upper bound. It saves most of the work of an order that stops early.
///
/// Once a sample shows that most picks lie far from most rows, the rows go into a *tree*. From then
/// on each pick at once meets the leaves whose ball it touches, and no others.
class Schedule {
 public:
  /// `active` is the number of points that are neither picked nor copies.
  Schedule(Multiplier& multiplier, Standings& standings, Ranking& ranking, const OrderTask& task,
           std::size_t active, const Tuning& tuning, ThreadTeam& team);

  void start_with(std::span<const Pick> picks);

  /// After these picks, `active` rows are left, and at most `to_come` more picks will follow.
  void add(std::span<const Pick> picks, std::size_t active, std::size_t to_come);

  /// At most `size` of the foremost rows, up to date. None if no row is left to pick.
  Batch foremost(std::size_t size);

  void catch_up_all();

  [[nodiscard]] std::uint64_t trees() const { return trees_; }
  [[nodiscard]] std::uint64_t multiplied() const { return multiplied_; }

 private:
  [[nodiscard]] std::vector<std::uint32_t> needed_rows() const;

  /// Returns whether any of the rows had picks to meet.
  bool catch_up(std::span<const std::uint32_t> rows, Horizon horizon);

  [[nodiscard]] bool tree_would_pay(std::size_t to_come);
  void build_tree();

  /// Brings every row that still matters up to date.
  void empty_list();

  Multiplier& multiplier_;
  Standings& standings_;
  Ranking& ranking_;
  const OrderTask& task_;
  Tuning tuning_;
  ThreadTeam& team_;
  WorkSizes work_sizes_;
  std::size_t active_;
  Gap needed_;       // rows with this gap or less need never meet another pick
  bool all_needed_;  // whether every row must meet every pick in the end

  std::vector<std::uint32_t> listed_;  // positions
  std::size_t picks_ = 0;              // all that were ever listed
  std::size_t next_sample_ = 0;        // the number of picks at which to consider a tree again
  double wake_per_candidate_ = 1e9;    // at first no row has a gap

  std::uint64_t wasted_ = 0;  // in the present tree
  std::uint64_t trees_ = 0;
  std::uint64_t multiplied_ = 0;
};

}  // namespace divgroup
