#include <optional>

#include "backend/cuda_plugin.hpp"
#include "backend/scoring.hpp"
#include "kernels/grouping/scan.hpp"
#include "kernels/grouping/shortlist.hpp"
#include "kernels/grouping/squared_sums.hpp"
#include "kernels/grouping/tile_costs.hpp"
#include "kernels/runtime/gpu.hpp"
#include "kernels/sampling/batch/queue_batch.hpp"
#include "kernels/sampling/batch/uploaded_batch.hpp"
#include "kernels/sampling/device_matrix.hpp"
#include "kernels/sampling/gpu_engine.hpp"
#include "kernels/sampling/neighbour_finder.hpp"
#include "kernels/sampling/screener.hpp"

namespace divgroup::gpu {
namespace {

/// Its stream, cuBLAS and the work spaces of shortlists and columns last as long as it does. The
/// device is current only during a call.
class CudaBackend final : public Backend {
 public:
  CudaBackend(const GpuOptions& options, const Tuning& tuning)
      : index_(options.index), tuning_(tuning) {
    const CurrentDevice current(index_);
    check_kernels_load();
    if (!has_fused_screen()) tuning_.screen = ScreenKernel::kCublas;
    held_.emplace(options, tuning);
  }

  ~CudaBackend() override {
    const CurrentDevice current(index_, std::nothrow);
    held_.reset();
  }

  std::vector<Nomination> scan(const ScanInput& input, const Tick& tick) override {
    const CurrentDevice current(index_);
    return gpu::scan(held_->gpu, input, staying_current(tick));
  }

  MeasuredRows measure(const DeviceMatrix& matrix) override {
    const CurrentDevice current(index_);
    return measure_matrix(held_->gpu, matrix);
  }

  void copy_to_host(const DeviceMatrix& matrix, std::byte* to, const Tick& tick) override {
    const CurrentDevice current(index_);
    download_matrix(held_->gpu, matrix, to, staying_current(tick));
  }

  std::vector<double> squared_sums(const DeviceMatrix& matrix, std::span<const std::uint32_t> rows,
                                   std::span<const std::size_t> starts) override {
    const CurrentDevice current(index_);
    return gpu::squared_sums(held_->gpu, matrix, rows, starts);
  }

  Order order(const Points& points, const OrderTask& task, RunRounds rounds,
              const Tick& tick) override {
    const CurrentDevice current(index_);
    try {
      return attempt(points, task, rounds, tuning_, tick);
    } catch (const WrongProduct&) {
      if (tuning_.screen != ScreenKernel::kAuto) throw;
    }
    Tuning with_cublas = tuning_;
    with_cublas.screen = ScreenKernel::kCublas;
    Order again = attempt(points, task, rounds, with_cublas, tick);
    again.work.fell_back = true;
    return again;
  }

  std::unique_ptr<OrderEngine> make_engine(const Points& points, const OrderPlan& plan,
                                           ThreadTeam& team, const Pulse& pulse) override {
    return gpu::make_engine(held_->gpu, points, plan, tuning_, team, pulse);
  }

  void on_device(const std::function<void()>& work) override {
    const CurrentDevice current(index_);
    work();
  }

  bool order_batch(const BatchTask& task, std::span<std::int64_t> picks) override {
    const CurrentDevice current(index_);
    order_host_batch(held_->gpu, task, picks);
    return true;
  }

  void shortlist(const ShortlistTask& task, std::span<Listing> listings,
                 ThreadTeam& team) override {
    const CurrentDevice current(index_);
    held_->shortlister.run(task, listings, team, tuning_);
  }

  void find_neighbours(const Points& points, Precision precision, const NeighbourJob& job,
                       ThreadTeam& team, const Tick& tick) override {
    const CurrentDevice current(index_);
    const Tick on_device = staying_current(tick);
    const Pulse pulse(on_device, 0);
    job(*make_finder(points, precision, {}, team, pulse), pulse);
  }

  std::unique_ptr<PartFinder> make_finder(const Points& points, Precision precision,
                                          std::span<const std::int32_t> centre, ThreadTeam& team,
                                          const Pulse& pulse) override {
    return gpu::make_finder(held_->gpu, points, precision, centre, team, pulse);
  }

  std::vector<Gap> gaps_to(const Points& points, std::span<const std::uint32_t> others,
                           const Tick& tick) override {
    const CurrentDevice current(index_);
    const Tick on_device = staying_current(tick);
    ThreadTeam team(tuning_.threads);
    return gpu::gaps_to(held_->gpu, points, others, team, Pulse(on_device, 0));
  }

  void least_tile_costs(const TileCostTask& task, std::span<ListWord> lists) override {
    const CurrentDevice current(index_);
    held_->tile_costs.start(task);
    if (task.meanwhile) task.meanwhile();
    check(cudaSetDevice(index_), "selecting the device");  // a progress callback may have run
    held_->tile_costs.finish(lists);
  }
  [[nodiscard]] ScreenPace screen_pace() const override { return kGpuScreenPace; }

 private:
  struct Held {
    Held(const GpuOptions& options, const Tuning& tuning)
        : gpu(options, tuning), shortlister(gpu), tile_costs(gpu) {}
    Gpu gpu;
    Shortlister shortlister;
    TileCosts tile_costs;
  };

  /// A caller's progress callback may choose another device.
  [[nodiscard]] Tick staying_current(const Tick& tick) const {
    return [this, &tick](std::uint64_t done, std::uint64_t total) {
      try {
        tick(done, total);
      } catch (...) {
        ignore(cudaSetDevice(index_));
        throw;
      }
      check(cudaSetDevice(index_), "selecting the device");
    };
  }

  Order attempt(const Points& points, const OrderTask& task, RunRounds rounds, const Tuning& tuning,
                const Tick& tick) {
    const Tick on_device = staying_current(tick);
    Pulse pulse(on_device, task.limit);
    ThreadTeam team(tuning.threads);
    const auto engine =
        gpu::make_engine(held_->gpu, points, plan_of(task, points.size()), tuning, team, pulse);
    return rounds(*engine, points.size(), task, tuning, team, pulse);
  }

  int index_;
  Tuning tuning_;
  std::optional<Held> held_;
};

std::vector<GpuDescription> list_gpus() {
  std::vector<GpuDescription> gpus;
  const int count = count_gpus();
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, index), "describing itself");
    gpus.push_back(
        {properties.name, properties.major, properties.minor, properties.totalGlobalMem});
  }
  return gpus;
}

std::unique_ptr<Backend> make_backend(const GpuOptions& options, const Tuning& tuning) {
  return std::make_unique<CudaBackend>(options, tuning);
}

}  // namespace
}  // namespace divgroup::gpu

const divgroup::CudaPlugin* divgroup_cuda_plugin() {
  static constexpr divgroup::CudaPlugin kPlugin{
      DIVGROUP_VERSION,           divgroup::gpu::list_gpus,           divgroup::gpu::make_backend,
      divgroup::gpu::gpu_holding, divgroup::gpu::work_bytes_of_batch, divgroup::gpu::queue_batch};
  return &kPlugin;
}
