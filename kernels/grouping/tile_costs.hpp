#pragma once

#include <cstdint>
#include <span>

#include "backend/backend.hpp"
#include "kernels/runtime/gpu.hpp"

namespace divgroup::gpu {

/// Backend::least_tile_costs on the GPU. The loads stay there from batch to batch.
class TileCosts {
 public:
  explicit TileCosts(Gpu& gpu) : gpu_(gpu) {}

  void run(const TileCostTask& task, std::span<double> least);

  struct Change {
    double load;
    std::uint32_t cell;
  };

 private:
  void update_loads(const TileCostTask& task);

  Gpu& gpu_;
  DeviceArray<double> loads_{gpu_};
  DeviceArray<double> weights_{gpu_};
  DeviceArray<double> small_costs_{gpu_};
  DeviceArray<Change> changes_{gpu_};
  DeviceArray<Term> terms_{gpu_};
  DeviceArray<std::uint32_t> ends_{gpu_};
  DeviceArray<double> least_{gpu_};
};

}  // namespace divgroup::gpu
