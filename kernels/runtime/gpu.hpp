#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backend/backend.hpp"
#include "divgroup/error.hpp"
#include "divgroup/execution.hpp"
#include "support/rounding.hpp"

// The CUDA runtime with ownership and exceptions.
namespace divgroup::gpu {

/// The failure that a smaller tile may cure.
class OutOfMemory : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

inline constexpr const char* kWrongProduct =
    "the GPU got a matrix product wrong; use the CPU, and please report the output of `divgroup "
    "devices --check`";

/// Unless `status` is success, clears the runtime's error and throws a DeviceError about `action`.
void check(cudaError_t status, std::string_view action);

/// For clean-up, which must not throw.
void ignore(cudaError_t status);

/// At least 1, or a DeviceError that says what is missing.
int count_gpus();

/// Makes a device current until the end of the scope.
class CurrentDevice {
 public:
  explicit CurrentDevice(int index);
  CurrentDevice(int index, std::nothrow_t /*for_clean_up*/) noexcept;
  CurrentDevice(const CurrentDevice&) = delete;
  CurrentDevice& operator=(const CurrentDevice&) = delete;
  ~CurrentDevice();

 private:
  int previous_ = 0;
};

/// A point in a stream's work.
class Event {
 public:
  explicit Event(unsigned flags = cudaEventDisableTiming);
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() { ignore(cudaEventDestroy(event_)); }

  void record(cudaStream_t stream) const;
  void wait() const;

  /// Work that is queued on `stream` from now on runs after this point.
  void hold_up(cudaStream_t stream) const;

  [[nodiscard]] double seconds_since(const Event& start) const;

 private:
  cudaEvent_t event_ = nullptr;
};

class Blas;

/// A back end's hold on a GPU: a stream, a memory allowance and cuBLAS. The device must be current
/// whenever it is used.
class Gpu {
 public:
  explicit Gpu(const GpuOptions& options, Timings* timings = nullptr);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  [[nodiscard]] cudaStream_t stream() const { return stream_; }
  [[nodiscard]] std::size_t l2_cache_bytes() const;

  /// Started when it is first needed, which takes a while.
  const Blas& blas();

  /// Calls `work`, which queues something. If there are timings, it waits and adds its time there.
  template <class Work>
  void queue(std::string_view action, const Work& work) const {
    if (timings_ == nullptr) return work();
    const Event start(cudaEventDefault);
    const Event end(cudaEventDefault);
    start.record(stream_);
    work();
    end.record(stream_);
    end.wait();
    Timing& timing = (*timings_)[std::string(action)];
    timing = {timing.calls + 1, timing.seconds + end.seconds_since(start)};
  }

  void wait() const;

  /// What is both free and within the limit.
  [[nodiscard]] std::size_t available_bytes() const;

  void* allocate(std::size_t bytes);
  void release(void* memory, std::size_t bytes) noexcept;

  /// Copies wait for the stream, so host memory is never in use once they return.
  template <class T>
  void upload(std::span<const T> from, T* to) const {
    copy(to, from.data(), from.size_bytes(), cudaMemcpyHostToDevice);
  }
  template <class T>
  void download(const T* from, std::span<T> to) const {
    copy(to.data(), from, to.size_bytes(), cudaMemcpyDeviceToHost);
  }
  template <class T>
  [[nodiscard]] std::vector<T> fetch(const T* from, std::size_t size) const {
    std::vector<T> values(size);
    download(from, std::span(values));
    return values;
  }

  /// Queues setting every byte to zero.
  template <class T>
  void clear(T* values, std::size_t size) const {
    check(cudaMemsetAsync(values, 0, size * sizeof(T), stream_), "clearing memory");
  }

 private:
  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const;

  GpuOptions options_;
  Timings* timings_;
  cudaStream_t stream_;
  std::size_t allocated_bytes_ = 0;
  std::unique_ptr<Blas> blas_;
};

/// Uninitialised device memory, aligned to 256 bytes.
template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(Gpu& gpu, std::size_t size = 0)
      : memory_(static_cast<T*>(gpu.allocate(size * sizeof(T))), {&gpu, size * sizeof(T)}) {}
  DeviceArray(Gpu& gpu, std::span<const T> values) : DeviceArray(gpu, values.size()) {
    gpu.upload(values, data());
  }

  [[nodiscard]] T* data() const { return memory_.get(); }
  [[nodiscard]] std::size_t size() const { return memory_.get_deleter().bytes / sizeof(T); }

  /// Makes room for at least `wanted` values, and loses the present ones if that takes more memory.
  /// Growing leaves room to spare, because freeing may wait for the whole device.
  void reserve(std::size_t wanted) {
    if (wanted <= size()) return;
    Gpu& gpu = *memory_.get_deleter().gpu;
    const std::size_t roomy = std::max(wanted, size() + size() / 2);
    *this = DeviceArray(gpu);
    *this = DeviceArray(gpu, roomy);
  }

  void assign(std::span<const T> values) {
    reserve(values.size());
    memory_.get_deleter().gpu->upload(values, data());
  }

 private:
  struct Release {
    Gpu* gpu;
    std::size_t bytes;
    void operator()(T* memory) const { gpu->release(memory, bytes); }
  };
  std::unique_ptr<T, Release> memory_;
};

/// Returns make(budget), which should allocate about `budget` bytes. The budget leaves half of the
/// available memory to CUDA and its other users, and halves whenever an allocation fails.
template <class Make>
auto fit_to_memory(const Gpu& gpu, std::size_t wanted_bytes, const Make& make) {
  for (std::size_t budget = std::min(wanted_bytes, gpu.available_bytes() / 2);; budget /= 2) {
    try {
      return make(budget);
    } catch (const OutOfMemory&) {
      if (budget == 0) throw;
    }
  }
}

}  // namespace divgroup::gpu
