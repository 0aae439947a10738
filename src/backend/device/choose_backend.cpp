#include "backend/device/choose_backend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <type_traits>
#include <utility>

#include "backend/cpu/cpu_backend.hpp"
#include "backend/device/cuda_loader.hpp"
#include "backend/order_engine.hpp"
#include "backend/reference/reference_backend.hpp"
#include "data/normalise.hpp"
#include "divgroup/error.hpp"
#include "support/options.hpp"
#include "support/progress.hpp"
#include "support/thread_team.hpp"

namespace divgroup {
namespace {

/// One core's multiply-adds in a second.
constexpr double kCoreRate = 2e11;

// What a GPU is taken to cost, in seconds. None of them is measured.
constexpr double kGpuStart = 1;
constexpr double kGpuWait = 1e-4;  // with the launches before it
constexpr double kGpuByte = 1e-10;

std::unique_ptr<Backend> cpu_backend(const Execution& execution) {
  return make_cpu_backend(execution.threads, cpu::chosen_kernels());
}

std::unique_ptr<Backend> gpu_backend(const Execution& execution) {
  return cuda_plugin().make_backend(execution.gpu, {.threads = execution.threads});
}

[[noreturn]] void fail_as_disagreed() {
  throw DeviceError("the GPU disagreed with the CPU; please report the output of " +
                    option::checking_devices());
}

bool agrees(Backend& gpu, Backend& cpu, CrossCheck& check, const Execution& execution) {
  return std::ranges::all_of(check(gpu, cpu, kTinyCheck, execution), &CheckResult::same);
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
  Order order(const Points& points, const OrderTask& task, RunRounds rounds,
              const Tick& tick) override {
    return attempt(&Backend::order, points, task, rounds, tick);
  }
  void shortlist(const ShortlistTask& task, std::span<Listing> listings,
                 ThreadTeam& team) override {
    attempt(&Backend::shortlist, task, listings, team);
  }
  void find_neighbours(const Points& points, Precision precision, const NeighbourJob& job,
                       ThreadTeam& team, const Tick& tick) override {
    attempt(&Backend::find_neighbours, points, precision, job, team, tick);
  }
  std::unique_ptr<OrderEngine> make_engine(const Points& points, const OrderPlan& plan,
                                           ThreadTeam& team, const Pulse& pulse) override {
    return (gpu_ ? gpu_ : cpu_)->make_engine(points, plan, team, pulse);
  }
  std::unique_ptr<PartFinder> make_finder(const Points& points, Precision precision,
                                          std::span<const std::int32_t> centre, ThreadTeam& team,
                                          const Pulse& pulse) override {
    return (gpu_ ? gpu_ : cpu_)->make_finder(points, precision, centre, team, pulse);
  }
  void on_device(const std::function<void()>& work) override {
    (gpu_ ? gpu_ : cpu_)->on_device(work);
  }
  std::vector<Gap> gaps_to(const Points& points, std::span<const std::uint32_t> others,
                           const Tick& tick) override {
    return attempt(&Backend::gaps_to, points, others, tick);
  }
  void least_tile_costs(const TileCostTask& task, std::span<ListWord> lists) override {
    TileCostTask either = task;
    bool is_due = task.meanwhile != nullptr;
    either.meanwhile = [&] {
      if (std::exchange(is_due, false)) task.meanwhile();
    };
    either.is_first = task.is_first || (!gpu_ && !cpu_has_loads_);
    cpu_has_loads_ = !gpu_;
    try {
      if (gpu_) return gpu_->least_tile_costs(either, lists);
    } catch (const DeviceError& error) {
      // `meanwhile` may have run. Newer loads give lists that are as good, but the next task's
      // changes would count twice, so that task starts afresh too.
      give_up_gpu(error);
      either.is_first = true;
    }
    cpu_->least_tile_costs(either, lists);
  }
  [[nodiscard]] ScreenPace screen_pace() const override {
    return (gpu_ ? gpu_ : cpu_)->screen_pace();
  }

 private:
  template <class Step, class... Arguments>
  std::invoke_result_t<Step, Backend&, Arguments&...> attempt(Step step, Arguments&... arguments) {
    try {
      if (gpu_) return std::invoke(step, *gpu_, arguments...);
    } catch (const DeviceError& error) {
      give_up_gpu(error);
    }
    return std::invoke(step, *cpu_, arguments...);
  }

  void give_up_gpu(const DeviceError& error) {
    gpu_.reset();
    warn(execution_, fmt::format("using the CPU: {}", error.draft()));
  }

  std::unique_ptr<Backend> gpu_;
  std::unique_ptr<Backend> cpu_;
  Execution execution_;
  bool cpu_has_loads_ = false;
};

}  // namespace

std::unique_ptr<Backend> trusted_gpu_or_cpu(
    const Execution& execution, CrossCheck& check,
    const std::function<std::unique_ptr<Backend>()>& make_gpu) {
  std::unique_ptr<Backend> cpu = cpu_backend(execution);
  try {
    std::unique_ptr<Backend> gpu = make_gpu();
    if (!agrees(*gpu, *cpu, check, execution)) fail_as_disagreed();
    return std::make_unique<GpuThenCpu>(std::move(gpu), std::move(cpu), execution);
  } catch (const DeviceError& error) {
    warn(execution, fmt::format("using the CPU: {}", error.draft()));
  }
  return cpu;
}

bool worth_a_gpu(const JobSize& size, unsigned threads) {
  const double overhead = kGpuStart + kGpuWait * size.waits + kGpuByte * size.bytes;
  return size.products / resolve_threads(threads) > std::max(kCoreRate * overhead, size.serial / 4);
}

std::unique_ptr<Backend> choose_backend(const Execution& execution) {
  if (execution.device == Device::kReference) return make_reference_backend();
  return execution.device == Device::kCuda ? gpu_backend(execution) : cpu_backend(execution);
}

std::unique_ptr<Backend> choose_backend(const Execution& execution, const JobSize& size,
                                        CrossCheck& check) {
  if (execution.device == Device::kAuto && worth_a_gpu(size, execution.threads) &&
      has_nvidia_driver()) {
    return trusted_gpu_or_cpu(execution, check, [&] { return gpu_backend(execution); });
  }
  return choose_backend(execution);
}

std::unique_ptr<Backend> backend_holding(const DeviceMatrix& matrix, const Execution& execution,
                                         CrossCheck& check) {
  if (reinterpret_cast<std::uintptr_t>(matrix.view.data) % size_of(matrix.view.type) != 0) {
    throw InputError("the DeviceMatrix's elements are not aligned to their size; copy it first");
  }
  if (execution.device == Device::kCpu || execution.device == Device::kReference) {
    return choose_backend(execution);  // which refuses the matrix
  }
  Execution there = execution;
  there.gpu.index = cuda_plugin().gpu_holding(matrix);
  std::unique_ptr<Backend> gpu = gpu_backend(there);
  // Such calls may be short and many, so each GPU takes each check once in a process.
  static std::mutex mutex;
  static std::vector<std::pair<int, CrossCheck*>> passed;
  const std::pair key(there.gpu.index, &check);
  std::unique_lock lock(mutex);
  if (execution.device == Device::kAuto && std::ranges::count(passed, key) == 0) {
    lock.unlock();  // the check calls back
    if (!agrees(*gpu, *cpu_backend(execution), check, execution)) fail_as_disagreed();
    lock.lock();
    passed.push_back(key);
  }
  return gpu;
}

std::unique_ptr<Backend> choose_backend(const Execution& execution, const Vectors& vectors,
                                        const JobSize& size, CrossCheck& check) {
  const DeviceMatrix* matrix = gpu_matrix_of(vectors);
  return matrix != nullptr ? backend_holding(*matrix, execution, check)
                           : choose_backend(execution, size, check);
}

}  // namespace divgroup
