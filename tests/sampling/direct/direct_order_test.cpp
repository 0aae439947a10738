#include "sampling/direct/direct_order.hpp"

#include <gtest/gtest.h>

#include <optional>

#include "backend/reference/reference_backend.hpp"
#include "backend/scoring.hpp"
#include "sampling/farthest_first/rounds.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/generators.hpp"

namespace divgroup::test {
namespace {

void expect_direct_order_is_right(const RowSet& set, const OrderTask& task) {
  const Order expected = order_points(*make_reference_backend(), set.points(), task, ignore_tick);
  for (const cpu::Kernels* kernels : cpu::supported_kernels())
    ASSERT_TRUE(order_directly(set.space, task, *kernels, 3, ignore_tick) == expected)
        << kernels->name;
}

TEST(DirectOrder, TakesEveryOptionAsTheReferenceDoes) {
  Random random(1);
  for (std::size_t trial = 0; trial < 440; ++trial) {
    SCOPED_TRACE(trial);
    const RowSet set(random, 2 + random.below(70), 1 + random.below(trial % 3 == 0 ? 3 : 70),
                     kOrderShapes[trial % std::size(kOrderShapes)], kMetrics[trial % 2]);
    if (set.size() < 2) continue;
    const auto start = random_start(random, set.size(), 1 + random.below(set.size() / 8 + 1));
    OrderTask task = {.start = start,
                      .limit = random.below(set.size() - start.size() + 1),
                      .assign = random.below(2) == 0};
    if (random.below(3) == 0) {
      const Gap gap = plain_gap(set.points(), start.front(), random.below(set.size()));
      task.radius = set.space.gap_within(set.space.distance(gap));
    }
    std::optional<Scoring> scoring;
    if (random.below(2) == 0) {
      task.scoring = &scoring.emplace(set.space, random_scores(random, set.vectors.size(), 9),
                                      0.3 * static_cast<double>(random.below(4)));
    }
    expect_direct_order_is_right(set, task);
  }
}

TEST(DirectOrder, CloudsOfEveryDepthAreRight) {
  Random random(2);
  const std::uint32_t first = 5;
  for (const VectorShape shape : kOrderShapes) {
    SCOPED_TRACE(static_cast<int>(shape));
    expect_direct_order_is_right(RowSet(random, 1100, 3, shape, Metric::kEuclidean),
                                 {.start = {&first, 1}, .limit = 150});
  }
  expect_direct_order_is_right(RowSet(random, 33'000, 2, VectorShape::kSpread, Metric::kEuclidean),
                               {.start = {&first, 1}, .limit = 30});
}

}  // namespace
}  // namespace divgroup::test
