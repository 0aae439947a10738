#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "backend/ruler.hpp"
#include "sampling/direct/float_rows.hpp"

namespace divgroup {

struct LazyTask {
  OrderTask order;  ///< Its `scoring` is not read.

  std::span<const double> merits = {};  ///< merit_of() each row, or none if the gaps decide.
  double diversity = 1;

  int unit = 0;  ///< A distance of FloatRows is 2 to this power times a real one's. A radius needs
                 ///< rows of Stored::kInt32.
  bool gaps = false;  ///< Whether to fill Order::gaps.

  ExactGap exact;
  std::function<Ruler()> ruler;
};

/// Farthest-first for few picks, with no codes to make first. Each row keeps a bound on its
/// priority, and meets the picks that it missed only while that bound could win. Where the bounds
/// leave more than one row, exact gaps decide. The object keeps its memory from one order to the
/// next.
class LazyOrder {
 public:
  LazyOrder(const FloatRows& rows, ThreadTeam& team) : rows_(rows), team_(team) {}

  Order run(const LazyTask& task, const Tick& tick);

  /// No pick of the last order was nearer than this to an earlier one.
  [[nodiscard]] double least_distance() const { return least_distance_; }

 private:
  struct Row {
    float nearest = INFINITY;
    float second = INFINITY;
    std::uint32_t owner = 0;  ///< The rank of the pick at `nearest`.
    std::uint32_t seen = 0;   ///< The picks that it has met.
  };

  /// A row's exact gap to the first `seen` picks.
  struct Settled {
    Gap gap = kFarthest;
    std::uint32_t owner = kNone;
    std::uint32_t seen = 0;
  };

  [[nodiscard]] double priority(std::uint32_t row, double distance) const;
  [[nodiscard]] double ceiling_of(std::uint32_t row) const;
  [[nodiscard]] double floor_of(std::uint32_t row) const;
  [[nodiscard]] bool has_clear_owner(std::uint32_t row) const;

  void meet_next_picks(std::uint32_t row);
  double wake(std::uint32_t row, double bar);
  double wake_all();
  std::uint32_t next_pick();
  std::uint32_t decide_exactly(double bar);
  const Settled& settle(std::uint32_t row);
  std::vector<std::uint32_t> nearest_picks(const Tick& tick);

  const FloatRows& rows_;
  ThreadTeam& team_;
  const LazyTask* task_ = nullptr;
  double radius_ = 0;  // as a distance of FloatRows
  double least_distance_ = 0;
  std::uint32_t leader_ = 0;  // the row that is likely to be picked next
  std::vector<std::uint32_t> picks_;
  std::vector<Row> state_;
  std::vector<double> ceilings_;  // on the priorities; kOut once a row cannot be picked
  std::vector<Settled> settled_;  // empty until one is needed
};

}  // namespace divgroup
