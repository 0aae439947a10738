#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

#include "kernels/runtime/warp.cuh"

// What the threads of a block do together. Their number is a power of two, chosen at the launch.
namespace divgroup::gpu {

#ifdef __CUDACC__
/// The Grid::shared_bytes of this block. The tests put an emulation in its place.
__device__ inline std::byte* dynamic_shared() {
  extern __shared__ int4 dynamic_quads[];
  return reinterpret_cast<std::byte*>(dynamic_quads);
}
#endif

/// The greatest key wins, and then the lowest row. The default is no row.
struct Contender {
  std::int64_t key = INT64_MIN;
  std::uint32_t row = UINT32_MAX;

  [[nodiscard]] __device__ bool exists() const { return key != INT64_MIN; }

  __device__ void meet(Contender rival) {
    if (rival.key > key || (rival.key == key && rival.row < row)) *this = rival;
  }
};

/// The winner of each run of `lanes` lanes.
__device__ inline Contender lanes_winner(Contender best, unsigned lanes) {
  for (int distance = static_cast<int>(lanes / 2); distance > 0; distance /= 2) {
    best.meet({__shfl_xor_sync(kAllLanes, best.key, distance),
               __shfl_xor_sync(kAllLanes, best.row, distance)});
  }
  return best;
}

/// Every thread calls, and gets the result. cub::BlockReduce would fix the block's size at compile
/// time, and tell only one thread.
__device__ inline Contender block_winner(Contender best) {
  __shared__ std::int64_t keys[kWarpSize];
  __shared__ std::uint32_t rows[kWarpSize];
  best = lanes_winner(best, kWarpSize);
  __syncthreads();  // the last call's results have been read
  if (lane_index() == 0) {
    keys[threadIdx.x / kWarpSize] = best.key;
    rows[threadIdx.x / kWarpSize] = best.row;
  }
  __syncthreads();
  const unsigned warps = blockDim.x / kWarpSize;
  const unsigned warp = lane_index() & (warps - 1);
  return lanes_winner({keys[warp], rows[warp]}, warps);
}

/// Likewise.
__device__ inline unsigned block_sum(unsigned term) {
  __shared__ unsigned sum;
  __syncthreads();
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, term);
  __syncthreads();
  return sum;
}

}  // namespace divgroup::gpu
