#pragma once

// Adds thrust::cuda::par_nosync to Thrust's own header. It runs the real algorithms of Thrust's
// serial CPU system, after the work that is already on the stream.

#include_next <thrust/execution_policy.h>
#include <thrust/system_error.h>

#include "tests/cuda_on_cpu/runtime.hpp"

THRUST_NAMESPACE_BEGIN
namespace cuda {

struct OnStream {
  /// The default argument opens device memory until the end of the caller's statement.
  auto on(cudaStream_t stream, const cuda_on_cpu::DeviceAccess& /*access*/ = {}) const {
    if (const cudaError_t status = cuda_on_cpu::begin_library_call()) {
      throw system_error(status, generic_category());
    }
    cuda_on_cpu::run_queued_work(stream);
    return device;
  }
};
inline constexpr OnStream par_nosync;

}  // namespace cuda
THRUST_NAMESPACE_END
