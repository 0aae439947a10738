#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/gpu.hpp"
#include "kernels/round.hpp"

namespace divgroup::gpu {

/// Sorts and compacts slots with CUB and Thrust, in memory of its own.
class SlotSorter {
 public:
  SlotSorter(Gpu& gpu, std::size_t capacity);

  /// Puts row i in slot i, with no pick near it.
  void reset(const Slots& slots) const;

  /// Returns a batch with `nearest` and `slots` set. They are valid until the next call of either
  /// this or compact().
  Batch sort(const Slots& slots);

  /// Moves the positions and `nearest` of the `unpicked` rows to the front, keeping their order.
  void compact(const Slots& slots, std::size_t unpicked);

 private:
  /// Given no scratch, a CUB call only sets `bytes` to what it needs.
  using CubCall = cudaError_t (SlotSorter::*)(void*, std::size_t&, const Slots&) const;
  cudaError_t sort_pairs(void* scratch, std::size_t& bytes, const Slots& slots) const;
  cudaError_t select_unpicked(void* scratch, std::size_t& bytes, const Slots& slots) const;
  std::size_t reserve_scratch(CubCall call, const Slots& slots);

  Gpu& gpu_;
  DeviceArray<std::uint32_t> slot_numbers_;
  DeviceArray<std::uint32_t> sorted_slots_;
  DeviceArray<std::int64_t> sorted_nearest_;
  DeviceArray<int> kept_count_;
  DeviceArray<std::byte> scratch_;
};

}  // namespace divgroup::gpu
