#include <gtest/gtest.h>

#include <atomic>
#include <cmath>

#include "backend/cpu/cpu_backend.hpp"
#include "backend/cpu/frames.hpp"
#include "backend/reference/reference_backend.hpp"
#include "backend/scoring.hpp"
#include "sampling/farthest_first/rounds.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/generators.hpp"

// Rows that differ by less than their codes resolve, which the CPU codes again in frames.
namespace divgroup::test {
namespace {

struct Clumps {
  std::size_t rows = 0;
  std::size_t dimensions = 0;
  std::size_t count = 2;
  double width = 0;         ///< Of each, as a share of the space between them.
  double inner_width = 0;   ///< If it is not 0, each is two smaller ones of this width.
  double decades = 0;       ///< Rows stray farther by up to so many powers of ten.
  std::size_t strays = 0;   ///< Of each ten rows, those that are in no clump.
  std::size_t repeats = 0;  ///< Of each ten rows, those that equal the one before.
};

Vectors clumped_rows(Random& random, const Clumps& clumps) {
  const std::size_t width = clumps.dimensions;
  const auto draw = [&] { return random.uniform() - random.uniform(); };
  std::vector<double> centres(3 * clumps.count * width);
  for (double& value : centres) value = draw();
  std::vector<float> values;
  for (std::size_t row = 0; row < clumps.rows; ++row) {
    const double* centre = &centres[3 * random.below(clumps.count) * width];
    const double* inner = centre + (1 + random.below(2)) * width;
    const bool repeat = row > 0 && random.below(10) < clumps.repeats;
    const double farther = std::pow(10, clumps.decades * random.uniform());
    const double spread = random.below(10) < clumps.strays ? 1 : clumps.width * farther;
    for (std::size_t i = 0; i < width; ++i) {
      const double offset = clumps.inner_width == 0
                                ? spread * draw()
                                : spread * inner[i] + clumps.inner_width * draw();
      values.push_back(repeat ? values[values.size() - width]
                              : static_cast<float>(centre[i] + offset));
    }
  }
  return {values, width};
}

std::vector<cpu::Frame> frames_of(const Points& points) {
  ThreadTeam team(1);
  const Tick tick = ignore_tick;
  const Pulse pulse(tick, 0);
  return cpu::find_frames({points, cpu::chosen_kernels(), team, pulse}, team, pulse);
}

Order plain_clump_order(const RowSet& set, const OrderTask& task) {
  return order_points(*make_reference_backend(), set.points(), task, ignore_tick);
}

constexpr double kClumpWidths[] = {3e-3, 2e-4, 2e-5, 1e-6, 1e-7};

TEST(Clumps, OrderMatchesTheReferenceAtEveryScaleOnEveryInstructionSet) {
  std::size_t framed = 0;
  std::size_t noisy = 0;
  constexpr std::size_t kSeeds = 90;
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Clumps clumps = {.rows = 600 + random.below(200),
                     .dimensions = 2 + random.below(seed % 7 == 0 ? 40 : 6),
                     .count = 1 + random.below(3),
                     .width = kClumpWidths[seed % 5],
                     .decades = random.below(4) == 0 ? 3.0 : 0.0,
                     .strays = random.below(3),
                     .repeats = random.below(2)};
    if (seed % 5 < 2 && random.below(2) == 0) clumps.inner_width = clumps.width / 500;
    const RowSet set(clumped_rows(random, clumps), kMetrics[seed % 3 / 2]);
    const Points points = set.points();
    const std::vector<cpu::Frame> frames = frames_of(points);
    framed += frames.size() > 1 ? 1 : 0;
    noisy += frames.back().points.noisy() ? 1 : 0;

    const auto start = random_start(random, set.size(), random.below(2) == 0 ? 1 : 150);
    OrderTask task = {.start = start, .limit = set.size() - start.size()};
    if (random.below(2) == 0) task.limit = 100 + random.below(250);
    task.assign = random.below(2) == 0;
    if (random.below(3) == 0) task.radius = plain_clump_order(set, task).gaps[task.limit / 2];
    std::vector<double> scores(clumps.rows);
    for (double& score : scores) score = static_cast<double>(random.below(50)) * clumps.width;
    const Scoring scoring(set.space, scores, static_cast<double>(random.below(2)) * 0.9);
    if (random.below(3) == 0) {
      task.scoring = &scoring;
      if (task.radius != kNoGap) task.radius = scoring.recorded(task.radius);  // at least 0
    }
    const Order expected = plain_clump_order(set, task);
    for (const cpu::Kernels* kernels : cpu::supported_kernels()) {
      const Tuning tuning = {.batch = random.below(2) * (10 + random.below(40)),
                             .tile = random.below(2) * random.below(200),
                             .tree_after = random.below(2) * (1 + random.below(200))};
      const auto backend = make_cpu_backend(random.below(4) == 0 ? 3 : 1, *kernels, tuning);
      EXPECT_TRUE(order_points(*backend, points, task, ignore_tick) == expected) << kernels->name;
    }
  }
  EXPECT_GT(framed, kSeeds / 2);
  EXPECT_GT(noisy, kSeeds / 5);
}

TEST_P(EveryBackend, OrderMatchesTheReferenceAmongNearCopies) {
  Random random(7);
  for (const Metric metric : kMetrics) {
    const RowSet set(clumped_rows(random, {.rows = 340, .dimensions = 5, .width = 1e-5}), metric);
    const std::vector<std::uint32_t> start = {5, 200};
    OrderTask task = {.start = start, .limit = 70, .assign = true};
    task.radius = plain_clump_order(set, task).gaps[60];
    EXPECT_TRUE(order_points(*backend(), set.points(), task, ignore_tick) ==
                plain_clump_order(set, task));
  }
}

TEST(Clumps, SpreadRowsCopiesAndSmallClumpsGetNoFrame) {
  Random random(1);
  for (const Clumps& clumps :
       {Clumps{.rows = 2000, .dimensions = 30, .width = 1},
        Clumps{.rows = 2000, .dimensions = 30, .width = 0},
        Clumps{.rows = 2000, .dimensions = 30, .count = 200, .width = 1e-4}}) {
    const RowSet set(clumped_rows(random, clumps), Metric::kCosine);
    EXPECT_EQ(frames_of(set.points()).size(), 1);
  }
}

std::atomic<std::size_t> pairs_measured;

/// The fastest loops, which also count the pairs that they measure exactly.
cpu::Kernels counting_kernels() {
  cpu::Kernels kernels = cpu::chosen_kernels();
  kernels.order.cosine_gap = [](auto... arguments) {
    ++pairs_measured;
    return cpu::chosen_kernels().order.cosine_gap(arguments...);
  };
  kernels.order.euclidean_gap = [](auto... arguments) {
    ++pairs_measured;
    return cpu::chosen_kernels().order.euclidean_gap(arguments...);
  };
  return kernels;
}

TEST(Clumps, FewPairsAreMeasuredExactly) {
  constexpr std::size_t kRows = 3000;
  constexpr std::size_t kPairsWithin = kRows * kRows / 4;
  const cpu::Kernels kernels = counting_kernels();
  const std::vector<std::uint32_t> first = {0};
  Random random(2);
  for (const Metric metric : kMetrics) {
    for (const double width : kClumpWidths) {
      SCOPED_TRACE(testing::Message() << "metric " << static_cast<int>(metric) << ", " << width);
      const RowSet set(clumped_rows(random, {.rows = kRows, .dimensions = 24, .width = width}),
                       metric);
      pairs_measured = 0;
      const Order order = order_points(*make_cpu_backend(1, kernels, {}), set.points(),
                                       {.start = first, .limit = kRows - 1}, ignore_tick);
      EXPECT_LT(pairs_measured, kPairsWithin / 8);
      EXPECT_EQ(order.picks.size(), kRows - 1);
    }
  }
}

}  // namespace
}  // namespace divgroup::test
