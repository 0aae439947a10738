#include "backend/choose_backend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <type_traits>
#include <utility>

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

/// Runs each step on the GPU until one fails there, for want of memory perhaps, and then on the
/// CPU.
class GpuThenCpu final : public Backend {
 public:
  GpuThenCpu(std::unique_ptr<Backend> gpu, std::unique_ptr<Backend> cpu, Execution execution)
      : gpu_(std::move(gpu)), cpu_(std::move(cpu)), execution_(std::move(execution)) {}

  std::vector<Nomination> scan(const ScanInput& input, const Tick& tick) override {
    return attempt(&Backend::scan, input, tick);
  }
  std::vector<std::uint32_t> farthest_first(const UnitRows& rows, std::uint32_t first,
                                            std::size_t limit, const Tick& tick) override {
    return attempt(&Backend::farthest_first, rows, first, limit, tick);
  }
  std::vector<Choice> shortlist(const CodedRows& rows, const CodedRows& columns,
                                std::span<const float> offsets) override {
    return attempt(&Backend::shortlist, rows, columns, offsets);
  }

 private:
  template <class Step, class... Arguments>
  std::invoke_result_t<Step, Backend&, Arguments...> attempt(Step step,
                                                             const Arguments&... arguments) {
    try {
      if (gpu_) return std::invoke(step, *gpu_, arguments...);
    } catch (const DeviceError& error) {
      gpu_.reset();
      warn(execution_, fmt::format("using the CPU: {}", error.what()));
    }
    return std::invoke(step, *cpu_, arguments...);
  }

  std::unique_ptr<Backend> gpu_;
  std::unique_ptr<Backend> cpu_;
  Execution execution_;
};

}  // namespace

std::unique_ptr<Backend> trusted_gpu_or_cpu(
    const Execution& execution, const std::function<std::unique_ptr<Backend>()>& make_gpu) {
  std::unique_ptr<Backend> cpu = cpu_backend(execution);
  try {
    std::unique_ptr<Backend> gpu = make_gpu();
    const std::vector<CheckResult> checks = cross_check(*gpu, *cpu, kTinyCheck, execution);
    if (std::ranges::all_of(checks, &CheckResult::same)) {
      return std::make_unique<GpuThenCpu>(std::move(gpu), std::move(cpu), execution);
    }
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
