#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <functional>
#include <map>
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
class PinnedBuffers;

/// A back end's hold on a GPU: a stream, a memory allowance and cuBLAS. The device must be current
/// whenever it is used.
class Gpu {
 public:
  explicit Gpu(const GpuOptions& options, const Tuning& tuning = {});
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
  void release(void* memory) noexcept;

  /// The bytes that the arrays of `make()` would take. It is called with arrays that have no
  /// memory.
  template <class Make>
  std::size_t bytes_for(const Make& make) {
    const BlockScope counting(*this, nullptr);
    make();
    return carved_;
  }

  /// Returns `make()`, whose arrays share one allocation, which lasts as long as any of them. It is
  /// called twice, and must do nothing but make them.
  template <class Make>
  auto in_one_block(const Make& make) {
    if (arrays_apart_) return make();
    const BlockScope carving(*this, &open_block(bytes_for(make)));
    return make();
  }

  /// Queues a copy, a piece at a time, through pinned memory that `fill(first, count, bytes)`
  /// writes.
  void upload_rows(std::size_t rows, std::size_t row_bytes, void* to,
                   const std::function<void(std::size_t, std::size_t, std::byte*)>& fill) const;

  /// Queues a copy. `from` is not in use once it returns.
  template <class T>
  void upload(std::span<const T> from, T* to) const {
    upload_rows(from.size(), sizeof(T), to,
                [&](std::size_t first, std::size_t count, std::byte* bytes) {
                  std::memcpy(bytes, &from[first], count * sizeof(T));
                });
  }

  /// Waits for the stream.
  template <class T>
  void download(const T* from, std::span<T> to) const {
    if (to.empty()) return;
    check(cudaMemcpyAsync(to.data(), from, to.size_bytes(), cudaMemcpyDeviceToHost, stream_),
          "copying memory");
    wait();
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
    if (values == nullptr) return;
    check(cudaMemsetAsync(values, 0, size * sizeof(T), stream_), "clearing memory");
  }

 private:
  /// An allocation, and the arrays that lie in it.
  struct Block {
    std::byte* start;
    std::size_t bytes;
    std::size_t users;
  };

  /// While it lives, allocate() carves arrays from the block, or without one only counts.
  class BlockScope {
   public:
    BlockScope(Gpu& gpu, Block* block) : gpu_(gpu) {
      gpu.carving_ = true;
      gpu.carved_ = 0;
      gpu.carved_from_ = block;
    }
    BlockScope(const BlockScope&) = delete;
    BlockScope& operator=(const BlockScope&) = delete;
    ~BlockScope() {
      gpu_.carving_ = false;
      if (gpu_.carved_from_ != nullptr) gpu_.release(gpu_.carved_from_->start);
    }

   private:
    Gpu& gpu_;
  };

  /// It has one user.
  Block& open_block(std::size_t bytes);

  GpuOptions options_;
  Timings* timings_;
  cudaStream_t stream_;
  bool arrays_apart_;
  std::size_t allocated_bytes_ = 0;
  std::map<const void*, Block> blocks_;  // by start
  bool carving_ = false;
  Block* carved_from_ = nullptr;
  std::size_t carved_ = 0;
  mutable std::unique_ptr<PinnedBuffers> pinned_;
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
    void operator()(T* memory) const { gpu->release(memory); }
  };
  std::unique_ptr<T, Release> memory_;
};

/// Returns make(budget), which should allocate about `budget` bytes more than the `fixed` ones. The
/// budget leaves half of the rest to CUDA and its other users, and halves whenever an allocation
/// fails.
template <class Make>
auto fit_to_memory(const Gpu& gpu, std::size_t wanted_bytes, const Make& make,
                   std::size_t fixed = 0) {
  const std::size_t rest = std::max(gpu.available_bytes(), fixed) - fixed;
  for (std::size_t budget = std::min(wanted_bytes, rest / 2);; budget /= 2) {
    try {
      return make(budget);
    } catch (const OutOfMemory&) {
      if (budget == 0) throw;
    }
  }
}

}  // namespace divgroup::gpu
