#include "backend/cuda_plugin.hpp"
#include "kernels/farthest_first.hpp"
#include "kernels/gpu.hpp"
#include "kernels/scan.hpp"

namespace divgroup::gpu {
namespace {

/// Holds nothing on the GPU between calls, so one that fails or is cancelled leaves nothing behind.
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

 private:
  GpuOptions options_;
  Tuning tuning_;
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
