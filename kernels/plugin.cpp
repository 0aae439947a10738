#include <optional>

#include "backend/cuda_plugin.hpp"
#include "backend/order/rounds.hpp"
#include "kernels/column_screen.hpp"
#include "kernels/device_matrix.hpp"
#include "kernels/gpu.hpp"
#include "kernels/gpu_multiplier.hpp"
#include "kernels/scan.hpp"
#include "kernels/screener.hpp"
#include "kernels/shortlist.hpp"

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
    if (!has_fused_screen()) tuning_.screen = Screen::kCublas;
    held_.emplace(options, tuning.timings);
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

  Order farthest_first(const Points& points, const OrderTask& task, const Tick& tick) override {
    const CurrentDevice current(index_);
    try {
      return order(points, task, tuning_, tick);
    } catch (const WrongProduct&) {
      if (tuning_.screen != Screen::kAuto) throw;
    }
    Tuning with_cublas = tuning_;
    with_cublas.screen = Screen::kCublas;
    Order again = order(points, task, with_cublas, tick);
    again.work.fell_back = true;
    return again;
  }

  void shortlist(const ShortlistTask& task, std::span<Listing> listings,
                 ThreadTeam& team) override {
    const CurrentDevice current(index_);
    held_->shortlister.run(task, listings, team, tuning_);
  }

  void screen_tiles(const ScreenTask& task, std::span<double> least) override {
    const CurrentDevice current(index_);
    held_->column_screen.run(task, least);
  }

 private:
  struct Held {
    Held(const GpuOptions& options, Timings* timings)
        : gpu(options, timings), shortlister(gpu), column_screen(gpu) {}
    Gpu gpu;
    Shortlister shortlister;
    ColumnScreen column_screen;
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

  Order order(const Points& points, const OrderTask& task, const Tuning& tuning, const Tick& tick) {
    const Tick on_device = staying_current(tick);
    Pulse pulse(on_device, task.limit);
    ThreadTeam team(tuning.threads);
    const std::size_t most_picks =
        task.start.size() + std::min(task.limit, points.size() - task.start.size());
    const auto multiplier = make_multiplier(held_->gpu, points, most_picks, tuning, team, pulse);
    return order_in_rounds(*multiplier, points.size(), task, tuning, team, pulse);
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
  static constexpr divgroup::CudaPlugin kPlugin{DIVGROUP_VERSION, divgroup::gpu::list_gpus,
                                                divgroup::gpu::make_backend,
                                                divgroup::gpu::gpu_holding};
  return &kPlugin;
}
