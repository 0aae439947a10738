#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>

// What the stand-ins for launches, CUB, Thrust and cuBLAS are built on.
namespace cuda_on_cpu {

/// Counts a call, and returns the error that a test has injected into it, if any.
cudaError_t begin_call();

/// The same for CUB and Thrust, which also report an earlier error that nobody cleared.
cudaError_t begin_library_call();

/// Work runs only when the host waits for its stream, which is as late as a GPU may run it.
void enqueue(cudaStream_t stream, std::function<void()> work);
void run_queued_work(cudaStream_t stream);

/// Aborts unless the bytes lie within one allocation.
void require_device_memory(const void* start, std::size_t bytes);

/// Outside the life of one of these, AddressSanitizer reports any access to device memory.
class DeviceAccess {
 public:
  DeviceAccess();
  DeviceAccess(const DeviceAccess&) = delete;
  DeviceAccess& operator=(const DeviceAccess&) = delete;
  ~DeviceAccess();
};

/// CUB's protocol: a call without scratch asks for its size, and a call with it queues the work.
cudaError_t cub_call(void* scratch, std::size_t& scratch_bytes, std::size_t needed_bytes,
                     cudaStream_t stream, std::function<void()> work);

}  // namespace cuda_on_cpu
