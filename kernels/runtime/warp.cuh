#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <cub/util_ptx.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "kernels/runtime/launch.cuh"

// What the lanes of a warp do together. CUB combines values in an order of its own choosing, so no
// result may hang on how a sum of floats is rounded.
namespace divgroup::gpu {

__device__ inline unsigned lane_index() { return threadIdx.x % kWarpSize; }

/// In a grid of blocks of kThreads.
__device__ inline std::size_t thread_index() {
  return std::size_t{blockIdx.x} * kThreads + threadIdx.x;
}
__device__ inline std::size_t warp_index() { return thread_index() / kWarpSize; }

/// A run of `kLanes` lanes calls, and its first lane gets the result. For a power of two CUB
/// shuffles registers, and its storage is empty.
template <unsigned kLanes, class Value, class Combine>
__device__ Value lanes_fold(Value value, const Combine& combine) {
  static_assert((kLanes & (kLanes - 1)) == 0);
  typename cub::WarpReduce<Value, kLanes>::TempStorage storage;
  return cub::WarpReduce<Value, kLanes>(storage).Reduce(value, combine);
}

/// Likewise. From compute capability 8.0 on, 32-bit integers take one instruction.
template <unsigned kLanes, class Value>
__device__ Value lanes_sum(Value value) {
  static_assert((kLanes & (kLanes - 1)) == 0);
  typename cub::WarpReduce<Value, kLanes>::TempStorage storage;
  return cub::WarpReduce<Value, kLanes>(storage).Sum(value);
}

/// Here and in the next two, every lane calls and gets the result.
template <class Value, class Combine>
__device__ Value warp_fold(Value value, const Combine& combine) {
  return cub::ShuffleIndex<kWarpSize>(lanes_fold<kWarpSize>(value, combine), 0, kAllLanes);
}

template <class Value>
__device__ Value warp_sum(Value value) {
  return cub::ShuffleIndex<kWarpSize>(lanes_sum<kWarpSize>(value), 0, kAllLanes);
}

template <class Value>
__device__ Value warp_max(Value value) {
  return warp_fold(value, [](Value a, Value b) { return a > b ? a : b; });
}

__device__ inline int lowest_bit(unsigned bits) { return __ffs(static_cast<int>(bits)) - 1; }

/// The product of two rows of codes, over every `step`-th piece of 16 from piece `first`. One
/// thread does it, without the tensor cores.
__device__ inline std::int32_t code_product(const std::int8_t* a, const std::int8_t* b,
                                            unsigned code_stride, unsigned first = 0,
                                            unsigned step = 1) {
  std::int32_t sum = 0;
  for (unsigned piece = first; piece < code_stride / sizeof(int4); piece += step) {
    const int4 x = reinterpret_cast<const int4*>(a)[piece];
    const int4 y = reinterpret_cast<const int4*>(b)[piece];
    sum = __dp4a(x.x, y.x, __dp4a(x.y, y.y, __dp4a(x.z, y.z, __dp4a(x.w, y.w, sum))));
  }
  return sum;
}

}  // namespace divgroup::gpu
