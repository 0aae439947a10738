#pragma once

// Stands in for CUB's selection, with Thrust's host back end.

#include <thrust/copy.h>
#include <thrust/execution_policy.h>

#include <cub/config.cuh>

#include "tests/cuda_on_cpu/runtime.hpp"

CUB_NAMESPACE_BEGIN
struct DeviceSelect {
  template <class Iterator, class Value, class Count, class Keep>
  // NOLINTNEXTLINE(readability-identifier-naming): CUB's name
  static cudaError_t If(void* scratch, std::size_t& bytes, Iterator from, Value* to, Count* kept,
                        int count, Keep keep, cudaStream_t stream) {
    return cuda_on_cpu::queue_with_scratch(scratch, bytes, 1 + count / 64, stream, [=] {
      *kept = static_cast<Count>(thrust::copy_if(thrust::seq, from, from + count, to, keep) - to);
    });
  }
};
CUB_NAMESPACE_END
