#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "kernels/round.hpp"

namespace divgroup::gpu {

/// A row as `row_stride / 4` *quads*, each one 16-byte load.
__device__ inline const int4* quads_of(const Slots& slots, std::uint32_t position) {
  return reinterpret_cast<const int4*>(slots.rows + position * slots.row_stride);
}

/// Part of a similarity. Integer sums are the same in any order.
__device__ inline std::int64_t dot(int4 a, int4 b) {
  return std::int64_t{a.x} * b.x + std::int64_t{a.y} * b.y + std::int64_t{a.z} * b.z +
         std::int64_t{a.w} * b.w;
}

}  // namespace divgroup::gpu
