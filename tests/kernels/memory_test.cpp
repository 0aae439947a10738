#include <numeric>

#include "kernels/runtime/staging.hpp"
#include "tests/kernels/pretend_gpu.hpp"

namespace divgroup::test {
namespace {

TEST_F(PretendGpu, AFailedAllocationShrinksTheTileOrIsReported) {
  for (const Job& job : kJobs) {
    reset();
    ASSERT_TRUE(job(*backend(), 8));
    const std::size_t allocations = usage.allocations;

    std::size_t recoveries = 0;
    for (std::size_t allocation = 0; allocation < allocations; ++allocation) {
      SCOPED_TRACE(testing::Message() << job << ", allocation " << allocation);
      reset();
      machine.failing_allocation = allocation;
      try {
        EXPECT_TRUE(job(*backend(), 8));
        ++recoveries;
      } catch (const DeviceError& error) {
        EXPECT_THAT(error.what(), testing::HasSubstr("ran out of memory"));
        EXPECT_EQ(recoveries, 0U) << "the tiles come last, and must all survive a failure";
      }
    }
    EXPECT_GE(recoveries, 1U) << job;
  }
}

TEST_F(PretendGpu, WorksInLessMemoryThanItWouldLike) {
  for (const Job& job : kJobs) {
    SCOPED_TRACE(job);
    reset();
    ASSERT_TRUE(job(*backend(), 150));
    // Most of an order's memory holds the points, and cannot shrink.
    const std::size_t less = usage.peak_bytes * (job.name == "scan" ? 2 : 3) / 4;

    reset();
    EXPECT_TRUE(job(*backend({.memory_limit = less}), 150));
    EXPECT_LE(usage.peak_bytes, less);

    reset();
    machine.memory_bytes = less;
    EXPECT_TRUE(job(*backend(), 150));
  }
}

TEST_F(PretendGpu, EveryLimitIsKeptOrNamed) {
  for (const Job& job : kJobs) {
    bool has_run = false;
    for (std::size_t limit = 1; limit < 100'000; limit += 1 + limit / 3) {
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

TEST_F(PretendGpu, ShortlistsShareOneWorkSpace) {
  const auto tested = backend();
  ASSERT_TRUE(shortlist_is_right(*tested, 40, ignore_tick));
  const std::size_t allocations = usage.allocations;
  for (const std::size_t size : {40, 7, 33})
    EXPECT_TRUE(shortlist_is_right(*tested, size, ignore_tick));
  EXPECT_EQ(usage.allocations, allocations);
  EXPECT_EQ(usage.frees, 0U);
  EXPECT_TRUE(shortlist_is_right(*tested, 90, ignore_tick));
}

TEST_F(PretendGpu, AWaveOfManyLayersTakesFourLaunches) {
  const RandomWave wave({3, 9, 2, 40, 5}, 8);
  wave.on(*backend());
  EXPECT_EQ(usage.launches, 4U);
  EXPECT_EQ(usage.gemms, 0U);
}

TEST_F(PretendGpu, UploadsWaitOnlyWhenBothPinnedBuffersAreFull) {
  constexpr std::size_t kPiece = 6000;  // two fit a buffer
  gpu::Gpu device(GpuOptions{});
  std::vector<std::uint32_t> values(7 * kPiece);
  std::iota(values.begin(), values.end(), 0);
  const gpu::DeviceArray<std::uint32_t> copy(device, values.size());
  for (std::size_t piece = 0; piece < 7; ++piece) {
    device.upload<std::uint32_t>({&values[piece * kPiece], kPiece}, copy.data() + piece * kPiece);
    EXPECT_EQ(usage.waits, std::max<std::size_t>(piece / 2, 1) - 1);
  }
  EXPECT_EQ(device.fetch(copy.data(), values.size()), values);
  EXPECT_EQ(usage.pinned_bytes, 4 * values.size());
}

TEST_F(PretendGpu, SaysWhenTheInputDoesNotFit) {
  machine.memory_bytes = 100;
  for (const Job& job : kJobs) {
    EXPECT_THAT([&] { job(*backend()); }, fails_with("ran out of memory while allocating")) << job;
  }
}

}  // namespace
}  // namespace divgroup::test
