#include "commands/device_jobs.hpp"
#include "tests/kernels/pretend_gpu.hpp"

// The table that `divgroup devices --check` ends with.
namespace divgroup::test {
namespace {

constexpr CheckSize kTinyJobs = {60, 7, 40, 5};

TEST_F(PretendDevices, WholeJobsAreTimedOnBothDevicesAndCompared) {
  std::vector<std::string> problems;
  for (const CheckResult& result : time_whole_jobs(kTinyJobs, 1e9, {})) {
    problems.push_back(result.problem);
    EXPECT_TRUE(result.same && result.baseline_finished) << result.problem;
    EXPECT_GT(std::min(result.seconds, result.baseline_seconds), 0);
  }
  EXPECT_THAT(problems,
              testing::ElementsAre("scan, 60 words x 7 groups", "context, 60 words x 7 groups",
                                   "order, 40 x 5", "diverse, 40 x 5, 7 groups",
                                   "medoids, 40 x 5, 2 picks", "batch, 1 x 40 x 5, 4 picks each"));
  EXPECT_GT(usage.mmas, 0U);
}

TEST_F(PretendDevices, AnOrderThatTheCpuHasNoTimeForIsComparedByItsFirstPicks) {
  const CheckResult order = time_whole_jobs(kTinyJobs, 0, {})[2];
  EXPECT_FALSE(order.baseline_finished);
  EXPECT_TRUE(order.same);
}

TEST_F(PretendDevices, WholeJobsCanBeCancelled) {
  // The last is the CPU's order: its stage comes again once the GPU has no memory in use.
  for (const std::string_view stage : {"generating data", "ordering"}) {
    const Execution execution = {
        .on_progress = [&](const Progress& now) { return now.stage != stage || usage.bytes > 0; }};
    EXPECT_THROW(time_whole_jobs(kTinyJobs, 1e9, execution), Cancelled) << stage;
  }
}

TEST(WholeJobs, HaveAMillionWordsOrAsManyAsFit) {
  EXPECT_EQ(size_of_whole_jobs(std::uint64_t{4} << 30).rows, 1'000'000U);
  EXPECT_EQ(size_of_whole_jobs(std::uint64_t{1} << 30).rows, 250'000U);
  EXPECT_GT(size_of_whole_jobs(0).groups, 0U);
}

}  // namespace
}  // namespace divgroup::test
