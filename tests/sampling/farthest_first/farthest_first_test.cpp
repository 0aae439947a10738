#include <gtest/gtest.h>

#include "backend/reference/reference_backend.hpp"
#include "backend/scoring.hpp"
#include "divgroup/error.hpp"
#include "sampling/farthest_first/rounds.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/generators.hpp"

// Few and small, since they also run on emulated kernels. pruning_test.cpp has the larger ones.
namespace divgroup::test {
namespace {

using Positions = std::vector<std::uint32_t>;

OrderWork expect_reference_order(Backend& backend, const RowSet& set, const OrderTask& task) {
  const Order order = order_points(backend, set.points(), task, ignore_tick);
  const Order expected = order_points(*make_reference_backend(), set.points(), task, ignore_tick);
  EXPECT_EQ(order.picks, expected.picks);
  EXPECT_EQ(order.gaps, expected.gaps);
  EXPECT_EQ(order.nearest, expected.nearest);
  return order.work;
}

TEST_P(EveryBackend, OrderMatchesTheReferenceOnEveryShapeOfVectors) {
  Random random(1);
  for (const VectorShape shape : kOrderShapes) {
    SCOPED_TRACE(static_cast<int>(shape));
    const bool euclidean = shape == VectorShape::kLattice || shape >= VectorShape::kTiny;
    const RowSet set(random, shape == VectorShape::kSpread ? 203 : 101,
                     shape == VectorShape::kLattice ? 5 : 37, shape,
                     euclidean ? Metric::kEuclidean : Metric::kCosine);
    expect_reference_order(*backend(), set, {.start = Positions{17}, .limit = set.size() - 1});
  }
}

TEST_P(EveryBackend, OrderDoesNotDependOnBatchOrTile) {
  Random random(2);
  const RowSet set(random, 131, 9, VectorShape::kCrowded);
  for (const Tuning tuning : {Tuning{1, 0}, Tuning{2, 67}, Tuning{7, 13}, Tuning{1000, 1}}) {
    SCOPED_TRACE(testing::Message() << "batch " << tuning.batch << ", tile " << tuning.tile);
    expect_reference_order(*backend(tuning), set, {.start = Positions{130}, .limit = 130});
  }
}

TEST_P(EveryBackend, OrderMatchesTheReferenceOnSmallSetsAndStopsAtTheLimit) {
  const auto tested = backend();
  for (std::uint64_t seed = 0; seed < 22; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::size_t rows = 1 + random.below(seed < 6 ? 3 : 24);
    const std::size_t dimensions = 1 + random.below(seed % 5 == 0 ? 300 : 6);
    const RowSet set(random, rows, dimensions, kOrderShapes[seed % 11], kMetrics[seed % 2]);
    const Positions start = random_start(random, set.size(), 1 + random.below(1 + set.size() / 3));
    const std::size_t limit = random.below(set.size() - start.size() + 1);
    expect_reference_order(*tested, set,
                           {.start = start, .limit = limit, .assign = limit == 0 || seed % 3 == 0});
  }
}

TEST_P(EveryBackend, OrderGoesOnFromALongStartAndStopsAtTheRadius) {
  Random random(3);
  for (const Metric metric : kMetrics) {
    const RowSet set(random, 200, 3, VectorShape::kSpread, metric);
    const Positions start = random_start(random, 200, 70);
    OrderTask task = {.start = start, .limit = 130, .assign = metric == Metric::kEuclidean};
    task.radius = order_points(*make_reference_backend(), set.points(), task, ignore_tick).gaps[40];
    expect_reference_order(*backend(), set, task);
  }
}

TEST_P(EveryBackend, OrderLeavesCopiesOutOfTheRounds) {
  Random random(4);
  for (const Metric metric : kMetrics) {
    const RowSet set(
        random, 90, 6,
        metric == Metric::kCosine ? VectorShape::kNearCopies : VectorShape::kDuplicates, metric);
    const OrderWork work = expect_reference_order(
        *backend(), set, {.start = Positions{30, 3}, .limit = 50, .assign = true});
    EXPECT_EQ(work.copies >= 15, GetParam().name != "reference");
  }
}

TEST_P(EveryBackend, OrderIsTheSameThroughATree) {
  Random random(5);
  for (const Metric metric : kMetrics) {
    const bool cosine = metric == Metric::kCosine;
    const RowSet set(random, 200, 3, cosine ? VectorShape::kSpread : VectorShape::kFarOff, metric);
    const OrderWork work = expect_reference_order(
        *backend({.tile = 128, .tree_after = 20}), set,
        {.start = Positions{7}, .limit = cosine ? 199U : 120U, .assign = !cosine});
    EXPECT_EQ(work.trees > 0, GetParam().name != "reference");
  }
}

TEST_P(EveryBackend, OrderWithScoresMatchesTheReference) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const RowSet set(random, 80, 2 + random.below(5), kOrderShapes[seed % 11], kMetrics[seed % 2]);
    const Scoring scoring(set.space, random_scores(random, 80, seed % 4 < 2 ? 3 : 1000),
                          0.45 * static_cast<double>(seed % 3));
    const Positions start = random_start(random, set.size(), 1 + random.below(5));
    expect_reference_order(*backend({.tree_after = seed % 5 == 0 ? 10U : 0U}), set,
                           {.start = start,
                            .limit = 40,
                            .radius = seed % 4 == 0 ? set.space.gap_within(0.02) : kNoGap,
                            .assign = random.below(2) == 0,
                            .scoring = &scoring});
  }
}

TEST_P(EveryBackend, OrderCanBeCancelledAndRunAgain) {
  Random random(6);
  const RowSet set(random, 40, 8, VectorShape::kSpread);
  const Positions start = {0};
  const OrderTask task = {.start = start, .limit = 39};
  const auto tested = backend();
  EXPECT_THROW(order_points(*tested, set.points(), task, [](auto, auto) { throw Cancelled(); }),
               Cancelled);
  expect_reference_order(*tested, set, task);
}

}  // namespace
}  // namespace divgroup::test
