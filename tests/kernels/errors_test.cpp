#include "tests/kernels/pretend_gpu.hpp"

namespace divgroup::test {
namespace {

TEST_F(PretendGpu, ListsTheGpus) {
  const auto gpus = divgroup_cuda_plugin()->list_gpus();
  ASSERT_EQ(gpus.size(), 2U);
  EXPECT_EQ(gpus[1].name, "Pretend GPU 1");
  EXPECT_EQ(gpus[1].major, 9);
  EXPECT_EQ(gpus[1].minor, 0);
  EXPECT_EQ(gpus[1].memory_bytes, machine.memory_bytes);
}

TEST_F(PretendGpu, NamesWhatKeepsItFromStarting) {
  const auto start = [] { backend(); };
  const auto list = divgroup_cuda_plugin()->list_gpus;

  machine = {.driver_version = 0};
  EXPECT_THAT(start, fails_with("no NVIDIA driver was found"));
  EXPECT_THAT(list, fails_with("no NVIDIA driver was found"));

  machine = {.driver_version = 11040};
  EXPECT_THAT(start, fails_with("driver is too old: it supports CUDA 11.4; install one that"));

  machine = {.gpus = 0};
  EXPECT_THAT(start, fails_with("sees no GPU"));
  EXPECT_THAT(list, fails_with("sees no GPU"));

  machine = {.has_code_for_gpu = false};
  EXPECT_THAT(start, fails_with("no code for the GPU"));

  machine = {};
  EXPECT_THAT([] { backend({.index = 2}); }, fails_with("no GPU 2; choose an index from 0 to 1"));
  EXPECT_THAT([] { backend({.index = -1}); }, fails_with("no GPU -1"));
}

TEST_F(PretendGpu, AFailureOfAnyCallIsADeviceErrorAndLeavesNothingBehind) {
  for (const Job& job : kJobs) {
    reset();
    ASSERT_TRUE(job(*backend(), 4));
    const std::size_t calls = usage.calls;
    const std::size_t clean_up_calls =
        2 * usage.allocations + 4 * usage.pinned_allocations + 6;  // their failures are ignored

    std::size_t errors = 0;
    for (std::size_t call = 0; call < calls; ++call) {
      SCOPED_TRACE(testing::Message() << job << ", call " << call);
      reset();
      machine.failing_call = call;
      try {
        EXPECT_TRUE(job(*backend(), 4));
      } catch (const DeviceError& error) {
        EXPECT_THAT(error.what(), testing::StartsWith("the GPU failed while "));
        ++errors;
      }
    }
    EXPECT_GE(errors, calls - clean_up_calls) << job;
  }
}

TEST_F(PretendGpu, ABackEndWorksOnAfterACallFails) {
  const auto tested = backend();
  for (const Job& job : kJobs) {
    machine.failing_call = usage.calls + 9;
    EXPECT_THROW(job(*tested), DeviceError) << job;
    EXPECT_TRUE(job(*tested)) << job;
  }
}

TEST_F(PretendGpu, AKernelsFaultSaysThatTheProcessMustRestart) {
  for (const Job& job : kJobs) {
    reset();
    machine.faulting_launch = 0;
    EXPECT_THAT([&] { job(*backend()); }, fails_with("restart the process")) << job;
    EXPECT_THAT([&] { backend(); }, fails_with("restart the process")) << job;
  }
}

TEST_F(PretendGpu, CancellingWithWorkInFlightLeavesNothingBehind) {
  const auto cancel_later = [](std::uint64_t done, std::uint64_t /*total*/) {
    if (done > 1) throw Cancelled();
  };
  const auto small = backend({.memory_limit = 30'000});  // so that the scan takes several tiles
  EXPECT_THROW(scan_is_right(*small, 1000, cancel_later), Cancelled);
  EXPECT_THROW(order_is_right(*backend(), 50, cancel_later), Cancelled);
}

}  // namespace
}  // namespace divgroup::test
