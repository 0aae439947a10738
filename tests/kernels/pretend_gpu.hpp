#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <ostream>
#include <string>

#include "backend/cuda_plugin.hpp"
#include "backend/device/cuda_loader.hpp"
#include "backend/reference/reference_backend.hpp"
#include "divgroup/error.hpp"
#include "kernels/runtime/gpu.hpp"
#include "sampling/farthest_first/rounds.hpp"
#include "tests/cuda_on_cpu/machine.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/generators.hpp"
#include "tests/support/waves.hpp"

namespace divgroup::test {

using cuda_on_cpu::machine;
using cuda_on_cpu::usage;

/// Gives a test a fresh pretend machine, and checks that it leaves nothing behind there.
class PretendGpu : public testing::Test {
 protected:
  void SetUp() override { reset(); }
  void TearDown() override { reset(); }

  static void reset() {
    EXPECT_EQ(usage.bytes, 0U);
    EXPECT_EQ(usage.handles, 0U);
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
    machine = {};
    usage = {};
  }

  static std::unique_ptr<Backend> backend(const GpuOptions& options = {},
                                          const Tuning& tuning = {.screen = ScreenKernel::kFused}) {
    return divgroup_cuda_plugin()->make_backend(options, tuning);
  }
};

/// A copy on the GPU, which any stream may read.
template <class T>
gpu::DeviceArray<T> ready_copy(gpu::Gpu& owner, std::span<const T> values) {
  gpu::DeviceArray<T> copy(owner, values);
  owner.wait();
  return copy;
}

/// The same, and the library's own calls find that machine's GPUs.
class PretendDevices : public PretendGpu {
 protected:
  PretendDevices() { stand_in_for_cuda_plugin(divgroup_cuda_plugin()); }
  ~PretendDevices() override { stand_in_for_cuda_plugin(nullptr); }
};

/// A seeded problem of the given size. `run` returns whether a back end gets the reference's
/// answer.
struct Job {
  std::string name;
  std::function<bool(Backend&, std::size_t size, const Tick&)> run;

  bool operator()(Backend& backend, std::size_t size = 21, const Tick& tick = ignore_tick) const {
    return run(backend, size, tick);
  }
  friend std::ostream& operator<<(std::ostream& out, const Job& job) { return out << job.name; }
};

inline bool scan_is_right(Backend& backend, std::size_t words, const Tick& tick) {
  Random random(1);
  const auto counts = random_counts(random, words, CountShape::kZipf);
  const PartnerTable table = partner_table(counts, random_groups(random, words, 9, 20), 9);
  const ScanInput input = table.scan_input(true);
  return backend.scan(input, tick) == make_reference_backend()->scan(input, ignore_tick);
}

inline constexpr std::uint32_t kFirstPick[] = {3};

/// All the other points, from the fourth.
inline OrderTask full_order_of(const Points& points) {
  return {.start = kFirstPick, .limit = points.size() - 1};
}

inline Order reference_order(const Points& points, const OrderTask& task) {
  return order_points(*make_reference_backend(), points, task, ignore_tick);
}

inline bool order_is_right(Backend& backend, std::size_t size, const Tick& tick) {
  Random random(1);
  const RowSet set(random, size, 10, VectorShape::kSpread);
  OrderTask task = full_order_of(set.points());
  task.limit = std::min<std::size_t>(task.limit, 1 + size / 4);
  return order_points(backend, set.points(), task, tick) == reference_order(set.points(), task);
}

inline bool shortlist_is_right(Backend& backend, std::size_t size, const Tick& /*tick*/) {
  const RandomWave wave({static_cast<std::uint32_t>(size)}, 8);
  return wave.on(backend) == wave.on(*make_reference_backend());
}

inline const Job kJobs[] = {{"scan", scan_is_right}, {"order", order_is_right}};

/// Matches a callable that throws a DeviceError with these words in its message.
inline auto fails_with(const std::string& words) {
  return testing::ThrowsMessage<DeviceError>(testing::HasSubstr(words));
}

}  // namespace divgroup::test
