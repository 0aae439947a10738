#pragma once

#include "kernels/grouping/device_sums.hpp"
#include "kernels/sampling/elements.cuh"

namespace divgroup::gpu {

/// SumsView::value().
__device__ inline std::int32_t row_value(const DeviceSumsView& view, std::size_t index,
                                         std::size_t at) {
  if (index >= view.words.rows) return view.stand_ins[(index - view.words.rows) * view.stride + at];
  if (view.scales == nullptr) return view.directions[index * view.stride + at];
  return direction_of(element(view.words, index, at), view.scales[index]);
}

__device__ inline float entry_value(const DeviceSumsView& view, const LayerEntry& entry, Side side,
                                    std::size_t at) {
  return side_value(
      entry, side, [&](std::uint32_t index) { return row_value(view, index, at); },
      [&](std::uint32_t group) { return view.sums[group * view.stride + at]; });
}

}  // namespace divgroup::gpu
