#pragma once

// Stands in for CUB's sort. As there, the result may lie in either buffer, and the other is spoilt.

#include <algorithm>
#include <cstring>
#include <cub/util_type.cuh>
#include <numeric>
#include <vector>

#include "tests/cuda_on_cpu/runtime.hpp"

CUB_NAMESPACE_BEGIN
struct DeviceRadixSort {
  template <class Key, class Value>
  // NOLINTNEXTLINE(readability-identifier-naming): CUB's name
  static cudaError_t SortPairs(void* scratch, std::size_t& bytes, DoubleBuffer<Key>& keys,
                               DoubleBuffer<Value>& values, std::size_t count, int begin_bit,
                               int end_bit, cudaStream_t stream) {
    const Key* old_keys = keys.Current();
    const Value* old_values = values.Current();
    if (scratch != nullptr && (count + end_bit / 8) % 2 != 0) {
      keys.selector ^= 1;
      values.selector ^= 1;
    }
    const auto sort = [=, new_keys = keys, new_values = values]() mutable {
      std::vector<std::pair<Key, Value>> pairs;
      for (std::size_t i = 0; i < count; ++i) pairs.emplace_back(old_keys[i], old_values[i]);
      const auto digits = [&](const auto& pair) {
        const int unused = 8 * int{sizeof(Key)} - end_bit;
        return pair.first << unused >> unused >> begin_bit;
      };
      std::stable_sort(pairs.begin(), pairs.end(),
                       [&](const auto& a, const auto& b) { return digits(a) < digits(b); });
      for (std::size_t i = 0; i < count; ++i)
        std::tie(new_keys.Current()[i], new_values.Current()[i]) = pairs[i];
      std::memset(new_keys.Alternate(), 0x5a, count * sizeof(Key));
      std::memset(new_values.Alternate(), 0x5a, count * sizeof(Value));
    };
    return cuda_on_cpu::queue_with_scratch(scratch, bytes, 1 + count / 16, stream, sort);
  }
};
CUB_NAMESPACE_END
