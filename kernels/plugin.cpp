#include <optional>

#include "backend/cuda_plugin.hpp"
#include "kernels/farthest_first.hpp"
#include "kernels/gpu.hpp"
#include "kernels/scan.hpp"
#include "kernels/shortlist.hpp"

namespace divgroup::gpu {
namespace {

/// Holds no array on the GPU between calls, so one that fails or is cancelled leaves none behind.
class CudaBackend final : public Backend {
 public:
  CudaBackend(const GpuOptions& options, const Tuning& tuning)
      : options_(options), tuning_(tuning) {
    const CurrentDevice current(options.index);
    check_kernels_load();
  }

  std::vector<Nomination> scan(const ScanInput& input, const Tick& tick) override {
    Gpu gpu(options_);
    return gpu::scan(gpu, input, tick);
  }

  std::vector<std::uint32_t> farthest_first(const UnitRows& rows, std::uint32_t first,
                                            std::size_t limit, const Tick& tick) override {
    Gpu gpu(options_);
    return gpu::farthest_first(gpu, rows, first, limit, tuning_, tick);
  }

  std::vector<Choice> shortlist(const CodedRows& rows, const CodedRows& columns,
                                std::span<const float> offsets) override {
    if (!session_) session_.emplace(options_);
    return gpu::shortlist(session_->gpu, session_->blas, rows, columns, offsets, tuning_);
  }

 private:
  /// Shortlists are many short calls, which cannot each afford to start cuBLAS.
  struct Session {
    explicit Session(const GpuOptions& options) : gpu(options), blas(gpu) {}
    Gpu gpu;
    Blas blas;
  };

  GpuOptions options_;
  Tuning tuning_;
  std::optional<Session> session_;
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
                                                divgroup::gpu::make_backend};
  return &kPlugin;
}
