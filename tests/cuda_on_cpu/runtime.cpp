#include "tests/cuda_on_cpu/runtime.hpp"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <deque>
#include <map>
#include <new>
#include <utility>

#include "tests/cuda_on_cpu/machine.hpp"
#include "tests/cuda_on_cpu/threads.hpp"

// The CUDA runtime calls that the back end makes, defined against the toolkit's own prototypes.

struct CUstream_st {  // NOLINT(readability-identifier-naming): what a cudaStream_t points to
  int device = 0;
  std::deque<std::function<void()>> queue;
  std::size_t done = 0;
};

/// It has happened once its stream has done so much.
struct CUevent_st {  // NOLINT(readability-identifier-naming): what a cudaEvent_t points to
  cudaStream_t stream = nullptr;
  std::size_t done = 0;
};

namespace cuda_on_cpu {

Machine machine;
Usage usage;

namespace {

constexpr std::align_val_t kAlignment{256};
constexpr int kRubbish = 0x5a;

cudaError_t last_error = cudaSuccess;
int current_device = 0;
int open_accesses = 0;

struct Allocation {
  std::size_t bytes;
  int device;
};
using Allocations = std::map<const char*, Allocation>;
Allocations allocations;
Allocations pinned;

const Allocation* holding(const Allocations& among, const void* start, std::size_t bytes) {
  const auto* first = static_cast<const char*>(start);
  auto found = among.upper_bound(first);
  if (found == among.begin()) return nullptr;
  --found;
  return first + bytes <= found->first + found->second.bytes ? &found->second : nullptr;
}

void run_queued_work(cudaStream_t stream, std::size_t until = SIZE_MAX) {
  const DeviceAccess access;
  for (; stream->done < until && !stream->queue.empty(); ++stream->done) {
    if (!machine.context_lost) stream->queue.front()();
    stream->queue.pop_front();
  }
}

cudaError_t fail(cudaError_t error) { return last_error = error; }

/// Does a call's work, unless the test makes it fail.
template <class Work>
cudaError_t call(const Work& work) {
  const cudaError_t status = begin_call();
  if (status == cudaSuccess) work();
  return status;
}

void guard_device_memory(bool forbidden) {
  for (const auto& [start, allocation] : allocations) {
    const std::size_t bytes = allocation.bytes;
    if (bytes >= kSparseBytes) continue;
    ASAN_UNPOISON_MEMORY_REGION(start, bytes);
    if (forbidden) ASAN_POISON_MEMORY_REGION(start, bytes);
  }
}

void* allocate(std::size_t bytes) {
  if (bytes < kSparseBytes) return std::memset(operator new(bytes, kAlignment), kRubbish, bytes);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return memory == MAP_FAILED ? nullptr : memory;
}

}  // namespace

cudaError_t begin_call() {
  if (machine.context_lost) return fail(cudaErrorIllegalAddress);
  return usage.calls++ == machine.failing_call ? fail(cudaErrorUnknown) : cudaSuccess;
}

cudaStream_t legacy_stream() {
  static CUstream_st stream;
  return &stream;
}

void enqueue(cudaStream_t stream, std::function<void()> work) {
  if (stream == nullptr) misuse("work was queued on the default stream");
  if (stream == cudaStreamLegacy) stream = legacy_stream();
  if (stream->device != current_device) misuse("work was queued on another device's stream");
  usage.devices.insert(current_device);
  usage.streams.insert(stream);
  stream->queue.push_back(std::move(work));
}

cudaError_t queue_library_step(cudaStream_t stream, std::function<void()> work) {
  return call([&] {
    ++usage.library_steps;
    enqueue(stream, std::move(work));
  });
}

cudaError_t queue_with_scratch(void* scratch, std::size_t& bytes, std::size_t needed,
                               cudaStream_t stream, std::function<void()> work) {
  if (scratch == nullptr) return call([&] { bytes = needed; });
  if (bytes < needed) return fail(cudaErrorInvalidValue);
  require_device_memory(scratch, bytes);
  return queue_library_step(stream, std::move(work));
}

std::size_t queued_on(cudaStream_t stream) { return stream->queue.size(); }

std::size_t allowed_shared_bytes(const void* kernel) {
  const auto set = usage.allowed_shared_bytes.find(kernel);
  return set != usage.allowed_shared_bytes.end() ? set->second : std::size_t{48} << 10;
}

void require_device_memory(const void* start, std::size_t bytes) {
  if (holding(allocations, start, bytes) == nullptr) {
    misuse("the device was given memory that is not within one of its allocations");
  }
}

void spoil_memory() {
  for (const auto& [start, allocation] : allocations) {
    for (std::size_t at = 0; at + 8 <= allocation.bytes; at += 4) {
      if (std::memcmp(start + at, &machine.spoilt[0], 8) == 0)
        std::memcpy(const_cast<char*>(start) + at, &machine.spoilt[1], 8);
    }
  }
}

DeviceAccess::DeviceAccess() {
  if (open_accesses++ == 0) guard_device_memory(false);
}

DeviceAccess::~DeviceAccess() {
  if (--open_accesses == 0) guard_device_memory(true);
}

}  // namespace cuda_on_cpu

using namespace cuda_on_cpu;

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

const char* cudaGetErrorString(cudaError_t error) {
  if (error == cudaErrorIllegalAddress) return "an illegal memory access was encountered";
  return error == cudaErrorUnknown ? "unknown error" : "invalid argument";
}

cudaError_t cudaDriverGetVersion(int* version) {
  return call([&] { *version = machine.driver_version; });
}

cudaError_t cudaGetDeviceCount(int* count) {
  if (machine.driver_version / 1000 < CUDART_VERSION / 1000) {
    return fail(cudaErrorInsufficientDriver);
  }
  if (machine.gpus == 0) return fail(cudaErrorNoDevice);
  return call([&] { *count = machine.gpus; });
}

cudaError_t cudaGetDevice(int* device) {
  return call([&] { *device = current_device; });
}

cudaError_t cudaSetDevice(int device) {
  if (device < 0 || device >= machine.gpus) return fail(cudaErrorInvalidDevice);
  return call([&] { current_device = device; });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return call([&] {
    std::snprintf(properties->name, sizeof properties->name, "Pretend GPU %d", device);
    properties->major = machine.capability / 10;
    properties->minor = machine.capability % 10;
    properties->totalGlobalMem = machine.memory_bytes;
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  if (attribute == cudaDevAttrMultiProcessorCount)
    return call([&] { *value = machine.processors; });
  if (attribute == cudaDevAttrMaxSharedMemoryPerBlockOptin) {
    return call([&] { *value = machine.shared_bytes; });
  }
  if (attribute != cudaDevAttrL2CacheSize) return fail(cudaErrorInvalidValue);
  return call([&] { *value = 50 << 20; });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* /*kernel*/) {
  attributes->ptxVersion = machine.capability;
  return machine.has_code_for_gpu ? begin_call() : fail(cudaErrorNoKernelImageForDevice);
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize || value > machine.shared_bytes) {
    return fail(cudaErrorInvalidValue);
  }
  return call([&] { usage.allowed_shared_bytes[kernel] = value; });
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return call([&] {
    *total = machine.memory_bytes;
    *free = machine.memory_bytes - usage.bytes;
  });
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  if (const cudaError_t status = begin_call()) return status;
  const bool injected = usage.allocations++ == machine.failing_allocation;
  if (injected || usage.bytes + bytes > machine.memory_bytes) {
    return fail(cudaErrorMemoryAllocation);
  }
  const DeviceAccess access;
  *memory = allocate(bytes);
  if (*memory == nullptr) return fail(cudaErrorMemoryAllocation);
  allocations[static_cast<char*>(*memory)] = {bytes, current_device};
  usage.bytes += bytes;
  usage.peak_bytes = std::max(usage.peak_bytes, usage.bytes);
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t stream) {
  require_device_memory(memory, bytes);
  return call([&] { enqueue(stream, [=] { std::memset(memory, value, bytes); }); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  if (kind != cudaMemcpyHostToDevice) require_device_memory(from, bytes);
  if (kind != cudaMemcpyDeviceToHost) require_device_memory(to, bytes);
  (kind == cudaMemcpyHostToDevice ? usage.uploaded_bytes : usage.downloaded_bytes) += bytes;
  if (holding(pinned, from, bytes) != nullptr) usage.pinned_bytes += bytes;
  return call([&] { enqueue(stream, [=] { std::memcpy(to, from, bytes); }); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return call([&] {
    *stream = new CUstream_st{current_device, {}};
    ++usage.handles;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return call([&] {
    const Allocation* allocation = holding(allocations, pointer, 1);
    attributes->type = allocation != nullptr ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered;
    attributes->device = allocation != nullptr ? allocation->device : cudaInvalidDeviceId;
  });
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  return call([&] {
    *memory = allocate(bytes);
    ++usage.pinned_allocations;
    pinned[static_cast<char*>(*memory)] = {bytes, current_device};
    ++usage.handles;
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return call([&] {
    *event = new CUevent_st;
    ++usage.handles;
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  if (stream == nullptr) stream = legacy_stream();
  return call([&] { *event = {stream, stream->done + stream->queue.size()}; });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  if (event->stream != nullptr && event->stream->done < event->done) {
    ++usage.waits;
    run_queued_work(event->stream, event->done);
  }
  return begin_call();
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return call([&] {
    if (event->stream == nullptr || event->stream == stream) return;
    enqueue(stream, [point = *event] { run_queued_work(point.stream, point.done); });
  });
}

/// A millisecond for each piece of work between the two.
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (end->stream->done < end->done) return fail(cudaErrorNotReady);
  return call([&] { *milliseconds = static_cast<float>(end->done - start->done); });
}

// The rest do their work even when they fail, as they do when they report an earlier fault.

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  if (!stream->queue.empty()) ++usage.waits;
  run_queued_work(stream);
  return begin_call();
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  run_queued_work(stream);
  delete stream;
  --usage.handles;
  return begin_call();
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  --usage.handles;
  return begin_call();
}

cudaError_t cudaFreeHost(void* memory) {
  if (pinned.erase(static_cast<char*>(memory)) == 0)
    misuse("cudaFreeHost was given unpinned memory");
  operator delete(memory, kAlignment);
  --usage.handles;
  return begin_call();
}

cudaError_t cudaFree(void* memory) {
  ++usage.frees;
  const auto allocation = allocations.extract(static_cast<char*>(memory));
  if (!allocation) misuse("cudaFree was given memory that is not an allocation");
  usage.bytes -= allocation.mapped().bytes;
  if (allocation.mapped().bytes < kSparseBytes) {
    operator delete(memory, kAlignment);
  } else {
    munmap(memory, allocation.mapped().bytes);
  }
  return begin_call();
}
