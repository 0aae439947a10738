#pragma once

#include <algorithm>
#include <concepts>
#include <numeric>
#include <vector>

#include "tests/cuda_on_cpu/runtime.hpp"

namespace cub {

/// A stand-in that does what CUB documents: a stable sort into separate arrays.
struct DeviceRadixSort {
  template <std::integral Key, class Value>
  // NOLINTNEXTLINE(readability-identifier-naming): CUB's name
  static cudaError_t SortPairs(void* scratch, std::size_t& scratch_bytes, const Key* keys,
                               Key* sorted_keys, const Value* values, Value* sorted_values,
                               int size, int begin_bit, int end_bit, cudaStream_t stream) {
    if (keys == sorted_keys || values == sorted_values || begin_bit != 0 ||
        end_bit != 8 * sizeof(Key)) {
      return cudaErrorInvalidValue;
    }
    const std::size_t needed = 256 + size * (sizeof(Key) + sizeof(Value));
    return cuda_on_cpu::cub_call(scratch, scratch_bytes, needed, stream, [=] {
      std::vector<int> order(size);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, {}, [&](int item) { return keys[item]; });
      for (int i = 0; i < size; ++i) {
        sorted_keys[i] = keys[order[i]];
        sorted_values[i] = values[order[i]];
      }
    });
  }
};

}  // namespace cub
