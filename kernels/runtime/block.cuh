#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <cub/util_type.cuh>

#include "kernels/runtime/warp.cuh"

// What the threads of a block do together.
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

/// Every thread calls, and gets the result. `Value()` must change nothing when it is combined. The
/// launch may choose the block's size, which cub::BlockReduce would fix at compile time.
template <class Value, class Combine>
__device__ Value block_fold(Value value, const Combine& combine,
                            cub::Uninitialized<Value> (&of_warps)[kWarpSize]) {
  value = lanes_fold<kWarpSize>(value, combine);
  __syncthreads();  // the last call's results have been read
  if (lane_index() == 0) of_warps[threadIdx.x / kWarpSize].Alias() = value;
  __syncthreads();
  return warp_fold(lane_index() < blockDim.x / kWarpSize ? of_warps[lane_index()].Alias() : Value(),
                   combine);
}

__device__ inline Contender block_winner(Contender best) {
  __shared__ cub::Uninitialized<Contender> of_warps[kWarpSize];
  const auto winner = [](Contender one, Contender other) {
    one.meet(other);
    return one;
  };
  return block_fold(best, winner, of_warps);
}

__device__ inline unsigned block_sum(unsigned term) {
  __shared__ cub::Uninitialized<unsigned> of_warps[kWarpSize];
  return block_fold(term, [](unsigned a, unsigned b) { return a + b; }, of_warps);
}

}  // namespace divgroup::gpu
