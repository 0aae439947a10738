#include <gtest/gtest.h>

#include "backend/cpu/cpu_backend.hpp"
#include "backend/device/cuda_loader.hpp"
#include "divgroup/group.hpp"
#include "sampling/batch/batch.hpp"
#include "sampling/farthest_first/rounds.hpp"
#include "tests/grouping/entropy/many_columns/tables.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/batches.hpp"
#include "tests/support/generators.hpp"
#include "tests/support/required.hpp"
#include "tests/support/waves.hpp"

// Sizes that only a real GPU has time for, against the CPU. With ScreenKernel::kCompared, every bit
// of every screen is held to a plain kernel's too.
namespace divgroup::test {
namespace {

class RealGpu : public testing::TestWithParam<ScreenKernel> {
 protected:
  void SetUp() override {
    if (!has_nvidia_driver()) report_missing("gpu", "no NVIDIA driver is installed");
  }

  static OrderWork expect_order_of_the_cpu(const RowSet& set, std::size_t limit,
                                           Tuning tuning = {}) {
    const std::uint32_t first = 0;
    const OrderTask task = {
        .start = {&first, 1}, .limit = std::min(limit, set.size() - 1), .assign = limit < 1000};
    tuning.screen = GetParam();
    const Order order =
        order_points(*cuda_plugin().make_backend({}, tuning), set.points(), task, ignore_tick);
    EXPECT_TRUE(order == order_points(*make_cpu_backend(0, cpu::chosen_kernels()), set.points(),
                                      task, ignore_tick));
    return order.work;
  }

  Random random{1};
};

TEST_P(RealGpu, OrdersInFullBatches) {
  const RowSet set(random, 60'001, 100, VectorShape::kSpread);
  EXPECT_LT(expect_order_of_the_cpu(set, SIZE_MAX).rounds, 100U);
}

TEST_P(RealGpu, OrdersRowsOfEveryWidth) {
  for (const std::size_t dimensions : {7, 65, 190, 256, 300, 321, 1536}) {
    SCOPED_TRACE(dimensions);
    expect_order_of_the_cpu(
        RowSet(random, 9'001, dimensions, VectorShape::kCrowded, Metric::kEuclidean), 900);
  }
}

TEST_P(RealGpu, OrdersThroughATreeOfSeveralPieces) {
  const RowSet set(random, 300'007, 4, VectorShape::kSpread, Metric::kEuclidean);
  const OrderWork work = expect_order_of_the_cpu(set, 30'000, {.tree_after = 500});
  EXPECT_LT(work.multiplied, set.size() * 30'000 / 4);
}

TEST_P(RealGpu, ListsFullLayers) {
  const auto gpu = cuda_plugin().make_backend({}, {.screen = GetParam()});
  for (const RandomWave& wave : {RandomWave({16'384, 3, 2'501}, 100), RandomWave({1'025, 77}, 772)})
    EXPECT_TRUE(wave.on(*gpu) == wave.on(*make_cpu_backend(0, cpu::chosen_kernels())));
}

TEST(RealGpuColumns, PlacesRunsAndSetsAmongManyGroups) {
  if (!has_nvidia_driver()) return report_missing("gpu", "no NVIDIA driver is installed");
  Random random(1);
  for (const std::size_t per_word : {1, 2}) {
    const CountTable table = random_table(random, 100'000, 6, CountShape::kZipf);
    GroupOptions options = {.groups = 9'001, .per_word = per_word};
    options.balance_each = true;
    const auto on = [&](Device device) {
      return group({.counts = table.row_sums(), .table = &table}, options, {.device = device})
          .group_of;
    };
    EXPECT_TRUE(on(Device::kCuda) == on(Device::kCpu));
  }
}

INSTANTIATE_TEST_SUITE_P(, RealGpu, testing::Values(ScreenKernel::kCompared, ScreenKernel::kCublas),
                         [](const auto& screen) { return screen.index == 0 ? "fused" : "cublas"; });

class RealGpuBatch : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_nvidia_driver()) report_missing("gpu", "no NVIDIA driver is installed");
  }

  /// The options are drawn at random, so the rounds meet both of the GPU's designs.
  void expect_reference(int rounds, std::size_t items, std::size_t rows, std::size_t columns) {
    const auto gpu = cuda_plugin().make_backend({}, {});
    for (int round = 0; round < rounds; ++round) {
      const RandomBatch batch(random, items, rows, columns);
      std::vector<std::int64_t> picks(items * batch.options.limit);
      gpu->order_batch(checked_batch(batch.view, batch.options).value_or(BatchTask{}), picks);
      EXPECT_EQ(picks, batch.expected()) << batch.description();
    }
  }

  Random random{1};
};

TEST_F(RealGpuBatch, AwkwardItems) {
  expect_reference(10, 3, 21, 7);
  expect_reference(4, 2, 70, 1100);
}

TEST_F(RealGpuBatch, ManyItemsAndLargeOnes) {
  expect_reference(4, 300, 100, 130);
  expect_reference(4, 3, 577, 1000);
  expect_reference(4, 2, 5000, 3);
  expect_reference(2, 1, 40, 32'768);
}

}  // namespace
}  // namespace divgroup::test
