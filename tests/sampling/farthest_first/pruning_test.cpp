#include <gtest/gtest.h>

#include <algorithm>

#include "backend/cpu/cpu_engine.hpp"
#include "backend/cpu/cpu_multiplier.hpp"
#include "backend/reference/reference_backend.hpp"
#include "backend/scoring.hpp"
#include "sampling/farthest_first/rounds.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/generators.hpp"

// Each way in which the CPU skips work gives the reference's bytes, and is seen to be taken.
namespace divgroup::test {
namespace {

/// What an order took, with the paths that OrderWork does not count.
struct Paths : OrderWork {
  std::size_t emptied = 0;   ///< Lists of picks.
  std::size_t stopped = 0;   ///< Rows that went back to waiting before the end of the list.
  std::size_t put_off = 0;   ///< Rows that were left with a bound for a gap.
  std::size_t branches = 0;  ///< The most in a tree.
};

using cpu::Horizon;
using cpu::Multiplier;
using cpu::Standings;
using cpu::TreeWork;

class WatchedMultiplier final : public Multiplier {
 public:
  WatchedMultiplier(Multiplier& real, Paths& paths) : real_(real), paths_(paths) {}

  [[nodiscard]] WorkSizes work_sizes() const override { return real_.work_sizes(); }
  std::vector<std::uint64_t> fingerprints() override { return real_.fingerprints(); }
  std::vector<Gap> measure(std::span<const Pair> pairs) override { return real_.measure(pairs); }
  std::vector<Conflict> conflicts(std::span<const Standing> candidates) override {
    return real_.conflicts(candidates);
  }
  void list_picks(std::span<const Pick> picks) override {
    listed_ += picks.size();
    real_.list_picks(picks);
  }
  void forget_picks() override {
    listed_ = 0;
    ++paths_.emptied;
    real_.forget_picks();
  }
  std::uint64_t catch_up(std::span<const std::uint32_t> rows, const Horizon& horizon,
                         Standings& standings) override {
    const std::uint64_t pairs = real_.catch_up(rows, horizon, standings);
    const std::uint32_t* owners = standings.owners.data();
    const std::uint32_t* seen = standings.seen.data();
    for (const std::uint32_t row : rows) {
      if (owners[row] == kNone) {
        ++paths_.put_off;
        EXPECT_LT(standings.gaps[row], horizon.of(row)) << "a bound could pass for a gap";
      } else if (seen[row] < listed_) {
        ++paths_.stopped;
      }
    }
    return pairs;
  }
  std::vector<std::vector<std::uint32_t>> divide_for_trees(
      std::vector<std::uint32_t> rows) override {
    return real_.divide_for_trees(std::move(rows));
  }
  void project(std::span<const std::uint32_t> rows, std::span<const Part> parts,
               std::span<float> along) override {
    real_.project(rows, parts, along);
  }
  void build_tree(const TreeShape& shape, const Standings& standings) override {
    paths_.branches = std::max(paths_.branches, shape.branches.size());
    real_.build_tree(shape, standings);
  }
  TreeWork meet_in_tree(std::span<const Pick> picks, Standings& standings) override {
    return real_.meet_in_tree(picks, standings);
  }

 private:
  Multiplier& real_;
  Paths& paths_;
  std::size_t listed_ = 0;
};

class Pruning : public testing::Test {
 protected:
  static Order plain_order(const RowSet& set, const OrderTask& task) {
    return order_points(*make_reference_backend(), set.points(), task, ignore_tick);
  }

  /// Orders on every instruction set, with one thread and three in turn, and expects the
  /// reference's bytes. Returns what each took.
  std::vector<Paths> run(const RowSet& set, const OrderTask& task, const Tuning& tuning = {}) {
    const Order expected = plain_order(set, task);
    const Points points = set.points();
    const Tick tick = ignore_tick;
    std::vector<Paths> taken;
    for (const cpu::Kernels* kernels : cpu::supported_kernels()) {
      ThreadTeam& team = (runs_ / 2 + runs_ + taken.size()) % 2 == 0 ? one_ : three_;
      Pulse pulse(tick, task.limit);
      const auto real = cpu::make_multiplier(points, *kernels, tuning, team, pulse);
      const auto engine =
          cpu::make_engine(std::make_unique<WatchedMultiplier>(*real, taken.emplace_back()),
                           set.size(), plan_of(task, set.size()), team);
      const Order order = order_in_rounds(*engine, set.size(), task, tuning, team, pulse);
      static_cast<OrderWork&>(taken.back()) = order.work;
      SCOPED_TRACE(testing::Message() << kernels->name << " on " << team.size() << " threads");
      EXPECT_EQ(order.picks, expected.picks);
      EXPECT_EQ(order.gaps, expected.gaps);
      EXPECT_EQ(order.nearest, expected.nearest);
    }
    ++runs_;
    return taken;
  }

  /// Calls `check(set, shape)` for every shape under both metrics. Most sets have few dimensions,
  /// in which the bounds have the least slack.
  template <class Check>
  void for_each_set(std::size_t rows, const Check& check) {
    for (const VectorShape shape : kOrderShapes) {
      for (const Metric metric : kMetrics) {
        const bool grid = shape == VectorShape::kLattice || shape == VectorShape::kNearlyTied;
        const std::size_t dimensions = grid ? 7 : 2 + random.below(3);
        SCOPED_TRACE(testing::Message()
                     << "shape " << static_cast<int>(shape) << ", metric "
                     << static_cast<int>(metric) << ", " << dimensions << " wide");
        check(RowSet(random, rows, dimensions, shape, metric), shape);
      }
    }
  }

  Random random{1};
  const std::vector<std::uint32_t> first = {0};

 private:
  ThreadTeam one_{1};
  ThreadTeam three_{3};
  std::size_t runs_ = 0;
};

TEST_F(Pruning, RowsWaitInALimitedOrder) {
  for_each_set(1200, [&](const RowSet& set, VectorShape shape) {
    for (const Paths& paths : run(set, {.start = first, .limit = 300})) {
      if (shape != VectorShape::kSpread) continue;
      EXPECT_LT(paths.multiplied, 1200 * 300);
      EXPECT_GT(paths.put_off, 0);
    }
  });
}

TEST_F(Pruning, RowsStopPartOfTheWayThroughALongStart) {
  for_each_set(1200, [&](const RowSet& set, VectorShape shape) {
    const auto start = random_start(random, set.size(), 450);
    for (const Paths& paths : run(set, {.start = start, .limit = 60}, {.batch = 16})) {
      if (shape != VectorShape::kSpread) continue;
      EXPECT_GT(paths.stopped, 0);
      EXPECT_GT(paths.put_off, 0);
    }
  });
}

TEST_F(Pruning, RowsWithinTheRadiusNeverWakeUnlessTheyAreAssigned) {
  for_each_set(600, [&](const RowSet& set, VectorShape shape) {
    OrderTask task = {.start = first, .limit = 250};
    task.radius = plain_order(set, task).gaps.back();
    task.limit = set.size() - 1;
    const std::vector<Paths> waiting = run(set, task);
    task.assign = true;
    const std::vector<Paths> assigned = run(set, task);
    if (shape == VectorShape::kSpread) {
      EXPECT_LT(waiting[0].multiplied, assigned[0].multiplied);
    }
  });
}

TEST_F(Pruning, ABoundNeverTiesWithTheHorizonWhereGapsAreAFewUnits) {
  for (const float far : {3e6F, 1e7F, 3e7F, 1e8F}) {  // one long row sets the unit
    std::vector<float> values = random_matrix(random, 500, 2, VectorShape::kSpread);
    values[0] = far;
    const RowSet set({values, 2}, Metric::kEuclidean);
    for (const Paths& paths : run(set, {.start = first, .limit = 300}, {.batch = 8})) {
      EXPECT_GT(paths.put_off, 0);
    }
  }
}

TEST_F(Pruning, AShortOrderOfManyRowsMultipliesAFractionOfThePairs) {
  const RowSet set(random, 6000, 8, VectorShape::kSpread, Metric::kEuclidean);
  for (const Paths& paths : run(set, {.start = first, .limit = 600})) {
    EXPECT_LT(paths.multiplied, 6000 * 600 * 3 / 4);
  }
}

TEST_F(Pruning, AFullOrderEmptiesTheList) {
  for_each_set(500, [&](const RowSet& set, VectorShape shape) {
    const Tuning tuning = {.batch = 20 + random.below(30), .tile = random.below(50)};
    for (const Paths& paths : run(set, {.start = first, .limit = set.size() - 1}, tuning)) {
      if (shape != VectorShape::kDuplicates) {
        EXPECT_GT(paths.emptied, 0);
      }
    }
  });
}

TEST_F(Pruning, TreesAreBuiltAndRebuilt) {
  for_each_set(700, [&](const RowSet& set, VectorShape shape) {
    const Tuning tuning = {.tile = kPanel * random.below(4), .tree_after = 1 + random.below(60)};
    for (const Paths& paths : run(set, {.start = first, .limit = set.size() - 1}, tuning)) {
      // Near-copies under cosine stay out of the tree, so it has no holes.
      if (shape != VectorShape::kDuplicates && shape != VectorShape::kNearCopies) {
        EXPECT_GT(paths.trees, 1);
      }
    }
  });
}

TEST_F(Pruning, ATreeServesAStartARadiusAndAnAssignment) {
  for_each_set(600, [&](const RowSet& set, VectorShape) {
    const auto start = random_start(random, set.size(), 150);
    OrderTask task = {.start = start, .limit = 150, .assign = random.below(2) == 0};
    task.radius = plain_order(set, task).gaps[100];
    for (const Paths& paths : run(set, task, {.tile = 128, .tree_after = 30})) {
      EXPECT_GT(paths.trees, 0);
    }
  });
}

TEST_F(Pruning, ATreeMayHaveMoreBranchesThanAPanelHolds) {
  for (const Metric metric : kMetrics) {
    const RowSet set(random, 4500, 2, VectorShape::kSpread, metric);
    for (const Paths& paths : run(set, {.start = first, .limit = 600, .assign = true},
                                  {.tile = kPanel, .tree_after = 100})) {
      EXPECT_GT(paths.branches, kPanel);
      EXPECT_LT(paths.multiplied, 4500 * 600 / 2);
    }
  }
}

TEST_F(Pruning, ATreeHoldsRowsWhoseProductsAFloatRounds) {
  const RowSet set(random, 150, 1100, VectorShape::kFarOff, Metric::kEuclidean);
  for (const Paths& paths :
       run(set, {.start = first, .limit = 60, .assign = true}, {.tree_after = 12})) {
    EXPECT_GT(paths.trees, 0);
  }
}

TEST_F(Pruning, ClusteredRowsChooseATreeAndSpreadOnesDoNot) {
  constexpr std::size_t kRows = 5000;
  const OrderTask task = {.start = first, .limit = kRows - 1};
  for (const Paths& paths : run(RowSet(random, kRows, 4, VectorShape::kFarOff), task)) {
    EXPECT_GT(paths.trees, 0);
    EXPECT_LT(paths.multiplied, kRows * kRows / 2 / 2);
  }
  for (const Paths& paths : run(RowSet(random, kRows, 20, VectorShape::kSpread), task)) {
    EXPECT_EQ(paths.trees, 0);
  }
}

TEST_F(Pruning, RowsWithScoresWaitStopAndArePutOff) {
  for_each_set(1200, [&](const RowSet& set, VectorShape shape) {
    const Scoring scoring(set.space, random_scores(random, 1200, 1000), 0.9);
    const auto start = random_start(random, set.size(), 500);
    for (const Paths& paths :
         run(set, {.start = start, .limit = 80, .scoring = &scoring}, {.batch = 16})) {
      if (shape != VectorShape::kSpread) continue;
      EXPECT_LT(paths.multiplied, 700 * 500);
      EXPECT_GT(paths.stopped, 0);
      EXPECT_GT(paths.put_off, 0);
    }
  });
}

TEST_F(Pruning, ScoresGoWithARadiusAnAssignmentAnEmptiedListAndATree) {
  for_each_set(300, [&](const RowSet& set, VectorShape) {
    for (const double diversity : {0.0, 0.6}) {
      const Scoring scoring(set.space, random_scores(random, 300, 1 + random.below(30)), diversity);
      OrderTask task = {.start = first, .limit = 100};
      const Gap radius = std::max(plain_order(set, task).gaps.back(), set.space.gap_within(0));
      task = {first, set.size() - 1, random.below(3) == 0 ? kNoGap : radius, random.below(2) == 0,
              &scoring};
      run(set, task, {.batch = random.below(12), .tree_after = 20 * random.below(2)});
    }
  });
}

TEST_F(Pruning, CopiesWithScoresTakeTheirTurnsAtEveryLimit) {
  for (const Metric metric : kMetrics) {
    for (const VectorShape shape : {VectorShape::kNearCopies, VectorShape::kLattice}) {
      const RowSet set(random, 120, 3, shape, metric);
      const std::vector<std::uint32_t> start = {33, 0};
      for (std::size_t limit = 0; limit <= set.size() - start.size(); limit += 2) {
        SCOPED_TRACE(limit);
        std::vector<double> scores = random_scores(random, 120, 4);
        // Adding a distance rounds such differences away, so that the lower row wins.
        for (double& score : scores) score *= limit % 8 == 0 ? 1e-18 : 1;
        const Scoring scoring(set.space, scores, limit % 10 == 0 ? 0 : 0.5);
        const Tuning tuning = {.batch = limit % 3, .tree_after = limit % 4};
        for (const Paths& paths : run(set, {start, limit, kNoGap, true, &scoring}, tuning)) {
          EXPECT_GT(paths.copies, 0);
        }
      }
    }
  }
}

TEST_F(Pruning, CopiesCostNothing) {
  for (const Metric metric : kMetrics) {
    const RowSet set(random, 1000, 9, VectorShape::kDuplicates, metric);
    for (const Paths& paths : run(set, {.start = first, .limit = set.size() - 1})) {
      EXPECT_GE(paths.copies, set.size() - 13);
      EXPECT_LT(paths.multiplied, 13 * 13 * 2);
    }
  }
}

TEST_F(Pruning, CopiesTakeTheirTurnsAmongNearCopiesAtEveryLimit) {
  for (const Metric metric : kMetrics) {
    for (const VectorShape shape : {VectorShape::kNearCopies, VectorShape::kLattice}) {
      const RowSet set(random, 75, 3, shape, metric);
      const std::vector<std::uint32_t> start = {33, 0, 60};  // these have copies themselves
      for (std::size_t limit = 0; limit <= set.size() - start.size(); ++limit) {
        SCOPED_TRACE(limit);
        const Tuning tuning = {.batch = limit % 3, .tree_after = limit % 2};
        for (const Paths& paths :
             run(set, {.start = start, .limit = limit, .assign = true}, tuning)) {
          EXPECT_GT(paths.copies, 5);
        }
      }
    }
  }
}

}  // namespace
}  // namespace divgroup::test
