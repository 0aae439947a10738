#include "backend/choose_backend.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backend/cpu/cpu_backend.hpp"
#include "backend/cross_check.hpp"
#include "backend/cuda_loader.hpp"
#include "backend/reference/reference_backend.hpp"
#include "divgroup/error.hpp"
#include "support/progress.hpp"
#include "support/thread_team.hpp"

namespace divgroup {
namespace {

/// About a second of one core's work. Loading cuBLAS and starting a GPU is taken to cost as much.
constexpr double kMultiplyAddsWorthAGpu = 2e11;

std::unique_ptr<Backend> cpu_backend(const Execution& execution) {
  return make_cpu_backend(execution.threads, cpu::chosen_kernels());
}

}  // namespace

std::unique_ptr<Backend> trusted_gpu_or_cpu(
    const Execution& execution, const std::function<std::unique_ptr<Backend>()>& make_gpu) {
  std::unique_ptr<Backend> cpu = cpu_backend(execution);
  try {
    std::unique_ptr<Backend> gpu = make_gpu();
    const std::vector<CheckResult> checks = cross_check(*gpu, *cpu, kTinyCheck, execution);
    if (std::ranges::all_of(checks, &CheckResult::same)) return gpu;
    warn(execution,
         "using the CPU: the GPU disagreed with it; please report the output of `divgroup devices "
         "--check`");
  } catch (const DeviceError& error) {
    warn(execution, fmt::format("using the CPU: {}", error.what()));
  }
  return cpu;
}

std::unique_ptr<Backend> choose_backend(const Execution& execution, double multiply_adds) {
  const auto make_gpu = [&] { return cuda_plugin().make_backend(execution.gpu, {}); };
  if (execution.device == Device::kReference) return make_reference_backend();
  if (execution.device == Device::kCuda) return make_gpu();
  if (execution.device == Device::kAuto &&
      multiply_adds > kMultiplyAddsWorthAGpu * resolve_threads(execution.threads) &&
      has_nvidia_driver()) {
    return trusted_gpu_or_cpu(execution, make_gpu);
  }
  return cpu_backend(execution);
}

}  // namespace divgroup
