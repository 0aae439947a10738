#include "divgroup/devices.hpp"

#include <algorithm>

#include "backend/cross_check.hpp"
#include "backend/device/choose_backend.hpp"
#include "backend/device/cuda_loader.hpp"
#include "backend/simd.hpp"
#include "commands/device_jobs.hpp"
#include "divgroup/error.hpp"
#include "grouping/diverse/improve.hpp"
#include "grouping/entropy/many_columns/column_search.hpp"
#include "grouping/entropy/one_column/search.hpp"
#include "sampling/batch/cross_check.hpp"
#include "sampling/farthest_first/rounds.hpp"
#include "sampling/medoids/medoid_search.hpp"
#include "support/memory.hpp"
#include "support/thread_team.hpp"

namespace divgroup {

std::string_view version() { return DIVGROUP_VERSION; }

Devices list_devices() {
  Devices devices;
  devices.threads = resolve_threads(0);
  devices.instruction_set = cpu::chosen_kernels().name;
  for (const cpu::Kernels* kernels : cpu::supported_kernels()) {
    devices.instruction_sets.emplace_back(kernels->name);
  }
  try {
    devices.gpus = cuda_plugin().list_gpus();
  } catch (const DeviceError& error) {
    devices.why_no_gpu = error.what();
  }
  return devices;
}

namespace {

std::vector<CheckResult> check_device(const Execution& execution) {
  const bool gpu = execution.device == Device::kCuda;
  const auto backend_on = [&](Device device) {
    return choose_backend({.device = device, .threads = execution.threads, .gpu = execution.gpu});
  };
  const auto tested = backend_on(gpu ? Device::kCuda : Device::kCpu);
  const auto baseline = backend_on(gpu ? Device::kCpu : Device::kReference);

  // The tiny problems come first, so the larger ones' times leave out starting the device.
  const CheckSize large =
      gpu ? CheckSize{200'003, 63'992, 100'003, 300} : CheckSize{10'007, 641, 3'001, 100};
  std::vector<CheckResult> results;
  for (const CheckSize& size : {kTinyCheck, large}) {
    for (CrossCheck* check : {check_scans, check_orders, check_batches, check_neighbours,
                              check_shortlists, check_tile_costs}) {
      for (CheckResult& result : check(*tested, *baseline, size, execution)) {
        results.push_back(std::move(result));
      }
    }
  }
  return results;
}

}  // namespace

std::vector<DeviceCheck> check_devices(const Execution& execution) {
  std::vector<DeviceCheck> checks = {{Device::kCpu, Device::kReference, {}}};
  const std::vector<GpuDescription> gpus = list_devices().gpus;
  if (!gpus.empty()) checks.push_back({Device::kCuda, Device::kCpu, {}});
  Execution there = execution;
  for (DeviceCheck& check : checks) {
    there.device = check.device;
    check.results = check_device(there);
  }
  if (gpus.empty()) return checks;

  constexpr double kPatience = 60;
  const GpuOptions& gpu = execution.gpu;
  const std::uint64_t on_gpu = gpus[gpu.index].memory_bytes;
  const CheckSize size = size_of_whole_jobs(
      std::min({memory_room().bytes, on_gpu, gpu.memory_limit > 0 ? gpu.memory_limit : on_gpu}));
  checks.push_back(
      {Device::kCuda, Device::kCpu, time_whole_jobs(size, kPatience, execution), true});
  return checks;
}

}  // namespace divgroup
