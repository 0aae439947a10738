#include "tests/kernels/pretend_gpu.hpp"

namespace divgroup::test {
namespace {

using testing::ElementsAre;

int current_device() {
  int device = -1;
  cudaGetDevice(&device);
  return device;
}

TEST_F(PretendGpu, WorksOnTheChosenDeviceAndRestoresTheCurrentOne) {
  const auto tested = backend({.index = 1});
  EXPECT_EQ(current_device(), 0);
  for (const Job& job : kJobs) {
    EXPECT_TRUE(job(*tested)) << job;
    EXPECT_EQ(current_device(), 0) << job;
    EXPECT_THROW(job(*tested, 21, [](auto, auto) { throw Cancelled(); }), Cancelled) << job;
    EXPECT_EQ(current_device(), 0) << job;
  }
  EXPECT_THAT(usage.devices, ElementsAre(1));
}

TEST_F(PretendGpu, AProgressCallbackMayChooseAnotherDevice) {
  for (const Job& job : kJobs) {
    EXPECT_TRUE(job(*backend({.index = 1}), 21, [](auto, auto) { cudaSetDevice(0); })) << job;
  }
  EXPECT_THAT(usage.devices, ElementsAre(1));
}

TEST_F(PretendGpu, ShortlistsLeaveTheCallersDeviceCurrentBetweenCalls) {
  const auto tested = backend({.index = 1});
  EXPECT_TRUE(shortlist_is_right(*tested, 9, ignore_tick));
  EXPECT_EQ(current_device(), 0);
}

TEST_F(PretendGpu, TimesEachKernelWhenAsked) {
  Timings timings;
  EXPECT_TRUE(order_is_right(*backend({}, {.timings = &timings}), 9, ignore_tick));
  std::size_t calls = 0;
  for (const auto& [action, timing] : timings) calls += timing.calls;
  EXPECT_EQ(calls, usage.launches + usage.library_steps);
  EXPECT_GT(timings["screening"].seconds, 0);
}

TEST_F(PretendGpu, WorksOnTheCallersStreamAndLeavesItAlive) {
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamDefault), cudaSuccess);
  for (const Job& job : kJobs) EXPECT_TRUE(job(*backend({.stream = stream}))) << job;
  EXPECT_THAT(usage.streams, ElementsAre(stream));
  ASSERT_EQ(usage.handles, 1U);
  cudaStreamDestroy(stream);
}

}  // namespace
}  // namespace divgroup::test
