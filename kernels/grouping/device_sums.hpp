#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/backend.hpp"
#include "kernels/grouping/device_words.hpp"
#include "kernels/runtime/gpu.hpp"

namespace divgroup::gpu {

/// A SumsView on the device. device_sums.cuh reads it.
struct DeviceSumsView {
  DeviceWordsView words;
  const std::int32_t* stand_ins;
  std::int64_t* sums;
  std::size_t stride;
};

/// The device's copy of the groups' sums and the stand-ins, which it keeps from one wave to the
/// next.
class DeviceSums {
 public:
  /// Only allocates, for at most so many.
  DeviceSums(Gpu& gpu, std::size_t groups, std::size_t stand_ins, std::size_t stride);

  /// Sends what the task says has changed, or everything if this `is_new`.
  DeviceSumsView update(const ShortlistTask& task, const DeviceWordsView& words, bool is_new,
                        ThreadTeam& team);

 private:
  Gpu& gpu_;
  DeviceArray<std::int32_t> stand_ins_;
  DeviceArray<std::int64_t> sums_;
  DeviceArray<Replacement> replaced_;
};

}  // namespace divgroup::gpu
