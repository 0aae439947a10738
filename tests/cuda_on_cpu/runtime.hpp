#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>

// What the stand-ins for launches and cuBLAS are built on.
namespace cuda_on_cpu {

/// Counts a call, and returns the error that a test has injected into it, if any.
cudaError_t begin_call();

/// Work runs only when the host waits for its stream, which is as late as a GPU may run it.
void enqueue(cudaStream_t stream, std::function<void()> work);

/// Queues a step of Thrust or CUB.
cudaError_t queue_library_step(cudaStream_t stream, std::function<void()> work);

/// The same as CUB takes it: without `scratch` it only writes the `bytes` that it needs.
cudaError_t queue_with_scratch(void* scratch, std::size_t& bytes, std::size_t needed,
                               cudaStream_t stream, std::function<void()> work);

/// How many pieces of work have yet to run.
std::size_t queued_on(cudaStream_t stream);

/// What a null stream stands for. Work may be queued on it only by name, as cudaStreamLegacy.
cudaStream_t legacy_stream();

/// The dynamic shared memory that a launch of this kernel may ask for.
std::size_t allowed_shared_bytes(const void* kernel);

/// Aborts unless the bytes lie within one allocation.
void require_device_memory(const void* start, std::size_t bytes);

/// Does what Machine::spoilt says.
void spoil_memory();

/// Outside the life of one of these, AddressSanitizer reports any access to device memory.
class DeviceAccess {
 public:
  DeviceAccess();
  DeviceAccess(const DeviceAccess&) = delete;
  DeviceAccess& operator=(const DeviceAccess&) = delete;
  ~DeviceAccess();
};

}  // namespace cuda_on_cpu
