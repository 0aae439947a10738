#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "backend/backend.hpp"
#include "kernels/grouping/device_sums.hpp"
#include "kernels/runtime/gpu.hpp"

namespace divgroup::gpu {

/// Backend::shortlist. The words and the sums stay on the device from one wave to the next, and
/// the codes never leave it. The words take one allocation, and all else shares another.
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
  /// The most that a task may have.
  struct Room {
    std::size_t stride = 0;
    std::size_t groups = 0;
    std::size_t stand_ins = 0;
    std::size_t entries = 0;
    std::size_t layers = 0;
  };

  struct WorkSpace {
    WorkSpace(Gpu& gpu, const Room& most);

    Room room;
    DeviceSums sums;
    DeviceArray<LayerEntry> entries;
    DeviceArray<std::uint32_t> starts;
    DeviceArray<Strip> strips;
    DeviceArray<float> centres;
    DeviceArray<std::int8_t> codes;
    DeviceArray<std::int8_t> paired;
    DeviceArray<std::uint32_t> totals;
    DeviceArray<Listing> listings;
  };

  /// Returns whether that took a new work space.
  bool make_room(const ShortlistTask& task);

  Gpu& gpu_;
  DeviceWords words_{gpu_};
  std::optional<WorkSpace> space_;
};

}  // namespace divgroup::gpu
