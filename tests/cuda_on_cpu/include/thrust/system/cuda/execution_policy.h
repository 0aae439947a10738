#pragma once

// Stands in for Thrust's CUDA back end: its host back end does the work, when the stream gets to it.

#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/system_error.h>

#include <type_traits>
#include <vector>

#include "support/random.hpp"
#include "tests/cuda_on_cpu/runtime.hpp"

THRUST_NAMESPACE_BEGIN
namespace cuda {

struct OnStream {
  cudaStream_t stream = nullptr;

  static OnStream on(cudaStream_t stream) { return {stream}; }
};

inline constexpr OnStream par_nosync;  // NOLINT(readability-identifier-naming): Thrust's name

}  // namespace cuda

/// The calls come in a shuffled order.
template <class Iterator, class Size, class Step>
void for_each_n(cuda::OnStream policy, Iterator first, Size count, Step step) {
  static_assert(std::is_trivially_copyable_v<Step>, "a kernel's arguments are copied as bytes");
  if (count == 0) return;
  const cudaError_t status = cuda_on_cpu::queue_library_step(policy.stream, [=] {
    std::vector<typename Iterator::value_type> indices(first, first + count);
    divgroup::Random(count).shuffle(indices);
    thrust::for_each(thrust::seq, indices.begin(), indices.end(), step);
  });
  if (status != cudaSuccess) throw system_error(status, system_category());
}
THRUST_NAMESPACE_END
