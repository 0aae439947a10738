#pragma once

// Stands in for CUB's shuffle of any type, which is assembly there.

#include <cub/config.cuh>

CUB_NAMESPACE_BEGIN
template <int kLanes, class T>
// NOLINTNEXTLINE(readability-identifier-naming): CUB's name
T ShuffleIndex(T value, int source_lane, unsigned mask) {
  return __shfl_sync(mask, value, source_lane, kLanes);
}
CUB_NAMESPACE_END
