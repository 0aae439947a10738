#pragma once

// Stands in for CUB's WarpReduce, and keeps only its promises: the first lane gets the result and
// the others rubbish, and values are grouped otherwise than on a GPU.

#include <cstdint>
#include <cstring>
#include <cub/config.cuh>
#include <functional>

#include "tests/cuda_on_cpu/threads.hpp"

// NOLINTBEGIN(readability-identifier-naming): CUB's names
CUB_NAMESPACE_BEGIN
template <class T, int kLanes = 32>
struct WarpReduce {
  struct TempStorage {};

  explicit WarpReduce(TempStorage& /*storage*/) {}

  template <class Combine>
  T Reduce(T value, Combine combine) {
    constexpr std::size_t kWords = (sizeof(T) + 7) / 8;
    const unsigned first = threadIdx.x % 32 / kLanes * kLanes;
    std::uint64_t words[kWords] = {};
    std::uint64_t of_lanes[kWords][32];
    std::memcpy(words, &value, sizeof value);
    for (std::size_t word = 0; word < kWords; ++word)
      cuda_on_cpu::warp_gather(~0U >> (32 - kLanes) << first, words[word], of_lanes[word]);
    if (threadIdx.x % kLanes != 0) {
      std::memset(static_cast<void*>(&value), 0x5a, sizeof value);
      return value;
    }
    for (unsigned lane = first + 1; lane < first + kLanes; ++lane) {
      for (std::size_t word = 0; word < kWords; ++word) words[word] = of_lanes[word][lane];
      T other;
      std::memcpy(static_cast<void*>(&other), words, sizeof other);
      value = combine(value, other);
    }
    return value;
  }

  T Sum(T value) { return Reduce(value, std::plus<T>()); }
};
CUB_NAMESPACE_END
// NOLINTEND(readability-identifier-naming)
