#pragma once

#include <algorithm>

#include "tests/cuda_on_cpu/runtime.hpp"

namespace cub {

/// A stand-in that does what CUB documents: it keeps the selected items in their order.
struct DeviceSelect {
  template <class T, class Predicate>
  // NOLINTNEXTLINE(readability-identifier-naming): CUB's name
  static cudaError_t If(void* scratch, std::size_t& scratch_bytes, const T* items, T* selected,
                        int* selected_count, int size, Predicate predicate, cudaStream_t stream) {
    if (items == selected) return cudaErrorInvalidValue;
    return cuda_on_cpu::cub_call(scratch, scratch_bytes, 256, stream, [=] {
      const T* end = std::copy_if(items, items + size, selected, predicate);
      *selected_count = static_cast<int>(end - selected);
    });
  }
};

}  // namespace cub
