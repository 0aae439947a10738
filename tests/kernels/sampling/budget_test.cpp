#include "sampling/medoids/medoid_search.hpp"
#include "tests/kernels/pretend_gpu.hpp"
#include "tests/support/gpu_schedule.hpp"

// docs/gpu.md gives these counts.
namespace divgroup::test {
namespace {

TEST_F(PretendGpu, AnOrderWaitsOnceAWakeAndSendsBackOnlyCandidates) {
  Random random(1);
  const std::vector<float> values = random_matrix(random, 300, 24, VectorShape::kSpread);
  const Vectors vectors(values, 24);
  const Space space(vectors, Metric::kCosine);
  const std::uint32_t first = 0;
  const Order order =
      order_points(*backend(), space.points(), {.start = {&first, 1}, .limit = 149}, ignore_tick);
  const std::size_t wakes = order.work.wakes;
  EXPECT_EQ(usage.allocations, 1U);
  EXPECT_EQ(usage.pinned_allocations, 1U);
  EXPECT_LE(usage.waits, wakes + 2);
  EXPECT_LE(usage.launches, 16 * wakes);
  EXPECT_LE(usage.library_steps, 16 * wakes);
  EXPECT_LE(usage.uploaded_bytes, 4 * values.size() + 8 * 150 + 4);
  EXPECT_LE(usage.downloaded_bytes, 10'000 * wakes);

  const GpuSchedule followed = follow_gpu_schedule(vectors, 150);
  EXPECT_EQ(followed.order, order);
  EXPECT_NEAR(followed.order.work.wakes, wakes, 2);  // the CPU leaves some gaps as bounds
  EXPECT_EQ(followed.waits - followed.order.work.wakes, usage.waits - wakes);
}

TEST_F(PretendGpu, MedoidsWaitOnceASearchAndSendBackOnlyShortLists) {
  Random random(1);
  const RowSet set(random, 100, 24, VectorShape::kSpread);
  EXPECT_EQ(find_medoids(*backend(), set.points(), {.picks = 10}, ignore_tick).picks.size(), 10U);
  EXPECT_LE(usage.launches, 2 * usage.waits);
  EXPECT_LE(usage.waits, 12U);
  EXPECT_LE(usage.allocations, 24U);
  EXPECT_LE(usage.downloaded_bytes, 36'000U);
}

}  // namespace
}  // namespace divgroup::test
