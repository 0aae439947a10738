#pragma once

#include "kernels/grouping/device_sums.hpp"
#include "kernels/sampling/elements.cuh"

namespace divgroup::gpu {

/// SumsView::value().
__device__ inline std::int32_t row_value(const DeviceSumsView& view, std::size_t index,
                                         std::size_t at) {
  const DeviceWordsView& words = view.words;
  if (index >= words.size) return view.stand_ins[(index - words.size) * view.stride + at];
  if (words.scales == nullptr) return words.directions[index * view.stride + at];
  const std::size_t row = words.rows != nullptr ? words.rows[index] : index;
  return row == kNone ? 0 : direction_of(element(words.matrix, row, at), words.scales[index]);
}

__device__ inline float entry_value(const DeviceSumsView& view, const LayerEntry& entry, Side side,
                                    std::size_t at) {
  return side_value(
      entry, side, [&](std::uint32_t index) { return row_value(view, index, at); },
      [&](std::uint32_t group) { return view.sums[group * view.stride + at]; });
}

}  // namespace divgroup::gpu
