#include "tests/kernels/pretend_gpu.hpp"

namespace divgroup::test {
namespace {

TEST_F(PretendGpu, AFailedAllocationShrinksTheTileOrIsReported) {
  const auto tested = backend();
  for (const Job& job : kJobs) {
    reset();
    ASSERT_TRUE(job(*tested, 40));
    const std::size_t allocations = usage.allocations;

    std::size_t recoveries = 0;
    for (std::size_t allocation = 0; allocation < allocations; ++allocation) {
      SCOPED_TRACE(testing::Message() << job << ", allocation " << allocation);
      reset();
      machine.failing_allocation = allocation;
      try {
        EXPECT_TRUE(job(*tested, 40));
        ++recoveries;
      } catch (const DeviceError& error) {
        EXPECT_THAT(error.what(), testing::HasSubstr("ran out of memory"));
        EXPECT_EQ(recoveries, 0U) << "the tiles come last, and must all survive a failure";
      }
    }
    EXPECT_GE(recoveries, 3U) << job;
  }
}

TEST_F(PretendGpu, WorksInAThirdOfTheMemoryThatItWouldLike) {
  for (const Job& job : kJobs) {
    SCOPED_TRACE(job);
    reset();
    ASSERT_TRUE(job(*backend(), 150));
    const std::size_t third = usage.peak_bytes / 3;

    reset();
    EXPECT_TRUE(job(*backend({.memory_limit = third}), 150));
    EXPECT_LE(usage.peak_bytes, third);

    reset();
    machine.memory_bytes = third;
    EXPECT_TRUE(job(*backend(), 150));
  }
}

TEST_F(PretendGpu, EveryLimitIsKeptOrNamed) {
  for (const Job& job : kJobs) {
    bool has_run = false;
    for (std::size_t limit = 1; limit < 20'000; limit += 1 + limit / 4) {
      SCOPED_TRACE(testing::Message() << job << ", limit " << limit);
      reset();
      try {
        EXPECT_TRUE(job(*backend({.memory_limit = limit})));
        has_run = true;
      } catch (const DeviceError& error) {
        EXPECT_THAT(error.what(), testing::HasSubstr("limit of " + std::to_string(limit)));
        EXPECT_FALSE(has_run) << "a lower limit was enough";
      }
      EXPECT_LE(usage.peak_bytes, limit);
    }
    EXPECT_TRUE(has_run) << job;
  }
}

TEST_F(PretendGpu, SaysWhenTheInputDoesNotFit) {
  machine.memory_bytes = 100;
  for (const Job& job : kJobs) {
    EXPECT_THAT([&] { job(*backend()); }, fails_with("ran out of memory while allocating")) << job;
  }
}

}  // namespace
}  // namespace divgroup::test
