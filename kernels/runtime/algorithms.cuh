#pragma once

#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system_error.h>

#include <cstddef>
#include <cstdint>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>
#include <span>
#include <string_view>

#include "kernels/runtime/gpu.hpp"

// Thrust's and CUB's steps on the job's stream. None allocates or waits.
namespace divgroup::gpu {

/// Calls `step(index)` on the device for each index below `count`, in any order.
template <class Step>
void for_each_index(const Gpu& gpu, std::string_view action, std::size_t count, const Step& step) {
  if (count == 0) return;
  gpu.queue(action, [&] {
    try {
      thrust::for_each_n(thrust::cuda::par_nosync.on(gpu.stream()),
                         thrust::counting_iterator<std::uint32_t>(0),
                         static_cast<std::uint32_t>(count), step);
    } catch (const thrust::system_error& error) {
      check(static_cast<cudaError_t>(error.code().value()), action);
    }
  });
}

/// Lists the indices below `count` for which `keep(index)` holds, rising. Without `scratch` it only
/// returns the bytes that it needs there.
template <class Keep>
std::size_t select_indices(const Gpu& gpu, std::span<std::byte> scratch, std::size_t count,
                           const Keep& keep, std::uint32_t* kept, std::uint32_t* kept_count) {
  constexpr std::string_view kAction = "selecting rows";
  std::size_t bytes = scratch.size();
  const auto select = [&] {
    check(cub::DeviceSelect::If(scratch.data(), bytes, thrust::counting_iterator<std::uint32_t>(0),
                                kept, kept_count, static_cast<int>(count), keep, gpu.stream()),
          kAction);
  };
  scratch.empty() ? select() : gpu.queue(kAction, select);
  return bytes;
}

/// Two arrays each of keys and values, of which one pair is spare.
struct SortBuffers {
  cub::DoubleBuffer<std::uint64_t> keys;
  cub::DoubleBuffer<std::uint32_t> values;
};

/// Sorts by the keys' lowest `bits`, stably. Without `scratch` it only returns the bytes that it
/// needs there.
inline std::size_t sort_pairs(const Gpu& gpu, std::span<std::byte> scratch, SortBuffers& buffers,
                              std::size_t count, int bits) {
  constexpr std::string_view kAction = "sorting";
  std::size_t bytes = scratch.size();
  const auto sort = [&] {  // with a count of 32 bits, CUB's kernel for Blackwell spills
    check(cub::DeviceRadixSort::SortPairs(scratch.data(), bytes, buffers.keys, buffers.values,
                                          count, 0, bits, gpu.stream()),
          kAction);
  };
  scratch.empty() ? sort() : gpu.queue(kAction, sort);
  return bytes;
}

}  // namespace divgroup::gpu
