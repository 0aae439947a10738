#include "bench/harness.hpp"

#include <benchmark/benchmark.h>

#include <chrono>
#include <map>
#include <optional>

#include "divgroup/devices.hpp"

namespace divgroup::bench {
namespace {

bool mismatch_seen = false;

struct Timing {
  std::uint64_t checksum = 0;
  double seconds = 0;
};

Timing time_once(const Work& work, Device device) {
  const auto start = std::chrono::steady_clock::now();
  const std::uint64_t sum = work({.device = device});
  return {sum, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
}

/// Only the input of the job that is running stays in memory.
struct CurrentJob {
  std::string name;
  Work work;
  std::optional<Timing> on_cpu;
} current;

void run(benchmark::State& state, const std::string& name, Device device,
         const std::function<Work()>& prepare) {
  if (device == Device::kCuda && list_devices().gpus.empty()) {
    return state.SkipWithError(("did not run: " + list_devices().why_no_gpu).c_str());
  }
  if (current.name != name) current = {name, prepare(), {}};
  if (device == Device::kCuda) time_once(current.work, device);  // starts the GPU and loads kernels

  Timing timing;
  for ([[maybe_unused]] auto iteration : state) {
    const Timing one = time_once(current.work, device);
    state.SetIterationTime(one.seconds);
    timing = {one.checksum,
              timing.seconds + one.seconds / static_cast<double>(state.max_iterations)};
  }
  if (device == Device::kCpu) current.on_cpu = timing;
  if (!current.on_cpu) current.on_cpu = time_once(current.work, Device::kCpu);
  state.counters["x_cpu"] = timing.seconds / current.on_cpu->seconds;
  if (timing.checksum != current.on_cpu->checksum) {
    mismatch_seen = true;
    state.SkipWithError("its result differs from the CPU's");
  }
}

}  // namespace

void add_job(const std::string& name, const std::vector<Device>& devices,
             const std::function<Work()>& prepare) {
  const std::map<Device, std::string> names = {
      {Device::kCpu, "cpu"}, {Device::kCuda, "cuda"}, {Device::kReference, "reference"}};
  for (const Device device : devices) {
    benchmark::RegisterBenchmark((name + "/" + names.at(device)).c_str(), run, name, device,
                                 prepare)
        ->UseManualTime()
        ->Unit(benchmark::kMillisecond);
  }
}

bool any_mismatch() { return mismatch_seen; }

std::uint64_t checksum(std::span<const std::uint32_t> values) {
  const auto bytes = std::as_bytes(values);
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace divgroup::bench
