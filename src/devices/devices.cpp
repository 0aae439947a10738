#include "divgroup/devices.hpp"

#include "backend/choose_backend.hpp"
#include "backend/cpu/simd/kernels.hpp"
#include "backend/cuda_loader.hpp"
#include "devices/cross_check.hpp"
#include "divgroup/error.hpp"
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

std::vector<CheckResult> check_device(const Execution& execution) {
  const bool gpu = execution.device == Device::kCuda;
  const auto backend_on = [&](Device device) {
    return choose_backend({.device = device, .threads = execution.threads, .gpu = execution.gpu});
  };
  const auto tested = backend_on(gpu ? Device::kCuda : Device::kCpu);
  const auto baseline = backend_on(gpu ? Device::kCpu : Device::kReference);

  // The tiny problems come first, so the larger ones' times leave out starting the device.
  std::vector<CheckResult> results = cross_check(*tested, *baseline, kTinyCheck, execution);
  const CheckSize size =
      gpu ? CheckSize{1'000'000, 63'992, 100'003, 300} : CheckSize{10'007, 641, 3'001, 100};
  for (CheckResult& result : cross_check(*tested, *baseline, size, execution)) {
    results.push_back(std::move(result));
  }
  return results;
}

std::vector<DeviceCheck> check_devices(const Execution& execution) {
  std::vector<DeviceCheck> checks = {{Device::kCpu, Device::kReference, {}}};
  if (!list_devices().gpus.empty()) checks.push_back({Device::kCuda, Device::kCpu, {}});
  Execution there = execution;
  for (DeviceCheck& check : checks) {
    there.device = check.device;
    check.results = check_device(there);
  }
  return checks;
}

}  // namespace divgroup
