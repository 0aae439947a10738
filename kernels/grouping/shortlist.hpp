#pragma once

#include <cstdint>
#include <span>

#include "backend/backend.hpp"
#include "kernels/grouping/device_sums.hpp"
#include "kernels/runtime/gpu.hpp"

namespace divgroup::gpu {

/// Backend::shortlist. The words and the sums stay on the device from one wave to the next, and
/// the codes never leave it. Waves are many short calls, so its arrays only ever grow.
class Shortlister {
 public:
  explicit Shortlister(Gpu& gpu) : gpu_(gpu) {}

  /// Every product is checked, and a wrong one is an error.
  void run(const ShortlistTask& task, std::span<Listing> listings, ThreadTeam& team,
           const Tuning& tuning);

  /// Up to a warp's worth of a layer's entries.
  struct Strip {
    std::uint32_t layer;
    std::uint32_t first;  ///< Among the layer's places.
  };

 private:
  Gpu& gpu_;
  DeviceSums sums_{gpu_};
  DeviceArray<LayerEntry> entries_{gpu_};
  DeviceArray<std::uint32_t> starts_{gpu_};
  DeviceArray<Strip> strips_{gpu_};
  DeviceArray<float> centres_{gpu_};
  DeviceArray<std::int8_t> codes_{gpu_};
  DeviceArray<std::int8_t> paired_{gpu_};
  DeviceArray<std::uint32_t> totals_{gpu_};
  DeviceArray<Listing> listings_{gpu_};
};

}  // namespace divgroup::gpu
