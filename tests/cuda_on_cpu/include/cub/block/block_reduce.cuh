#pragma once

// Stands in for CUB's BlockReduce. As there, only thread 0 gets the result, and the storage is in
// use until the next barrier.

#include <cub/warp/warp_reduce.cuh>
#include <numeric>

// NOLINTBEGIN(readability-identifier-naming): CUB's names
CUB_NAMESPACE_BEGIN
template <class T, int kThreads>
class BlockReduce {
 public:
  struct TempStorage {
    T of_warps[kThreads / 32];
  };

  explicit BlockReduce(TempStorage& storage) : storage_(storage) {}

  T Sum(T value) {
    if (blockDim.x != kThreads) cuda_on_cpu::misuse("a BlockReduce is for blocks of another size");
    typename WarpReduce<T>::TempStorage of_lanes;
    value = WarpReduce<T>(of_lanes).Sum(value);
    if (threadIdx.x % 32 == 0) storage_.of_warps[threadIdx.x / 32] = value;
    cuda_on_cpu::block_barrier(false, __LINE__);
    if (threadIdx.x != 0) return value;
    return std::accumulate(std::begin(storage_.of_warps), std::end(storage_.of_warps), T());
  }

 private:
  TempStorage& storage_;
};
CUB_NAMESPACE_END
// NOLINTEND(readability-identifier-naming)
