#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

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

/// Unless `status` is success, clears the runtime's error and throws a DeviceError about `action`.
void check(cudaError_t status, std::string_view action);

/// At least 1, or a DeviceError that says what is missing.
int count_gpus();

/// Makes a device current until the end of the scope.
class CurrentDevice {
 public:
  explicit CurrentDevice(int index);
  CurrentDevice(const CurrentDevice&) = delete;
  CurrentDevice& operator=(const CurrentDevice&) = delete;
  ~CurrentDevice();

 private:
  int previous_ = 0;
};

/// One job's hold on a GPU: the device is current, and there is a stream and a memory allowance.
class Gpu {
 public:
  explicit Gpu(const GpuOptions& options);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  [[nodiscard]] cudaStream_t stream() const { return stream_; }
  [[nodiscard]] std::size_t l2_cache_bytes() const;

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

 private:
  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const;

  GpuOptions options_;
  CurrentDevice current_;
  cudaStream_t stream_;
  std::size_t allocated_bytes_ = 0;
};

/// Uninitialised device memory, aligned to 256 bytes.
template <class T>
class DeviceArray {
 public:
  DeviceArray(Gpu& gpu, std::size_t size)
      : memory_(static_cast<T*>(gpu.allocate(size * sizeof(T))), {&gpu, size * sizeof(T)}) {}
  DeviceArray(Gpu& gpu, std::span<const T> values) : DeviceArray(gpu, values.size()) {
    gpu.upload(values, data());
  }

  [[nodiscard]] T* data() const { return memory_.get(); }
  [[nodiscard]] std::size_t size() const { return memory_.get_deleter().bytes / sizeof(T); }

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
