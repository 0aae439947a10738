#pragma once

#include <cstddef>
#include <span>

#include "kernels/runtime/gpu.hpp"

namespace divgroup::gpu {

/// Two buffers of pinned host memory, from which copies to the device need not be waited for. Only
/// when both are full does it wait, for the older one.
class PinnedBuffers {
 public:
  /// The most bytes in each.
  static constexpr std::size_t kMostBytes = std::size_t{16} << 20;

  PinnedBuffers(cudaStream_t stream, std::size_t bytes_in_each);
  PinnedBuffers(const PinnedBuffers&) = delete;
  PinnedBuffers& operator=(const PinnedBuffers&) = delete;
  ~PinnedBuffers();

  [[nodiscard]] std::size_t bytes_in_each() const { return bytes_; }

  /// At most bytes_in_each(). The copy from them must be queued before the next call.
  std::byte* take(std::size_t bytes);

  /// Takes note that the stream has run all its work.
  void reuse() {
    used_ = 0;
    other_is_busy_ = false;
  }

 private:
  cudaStream_t stream_;
  std::size_t bytes_;
  Event filled_[2];
  void* memory_ = nullptr;
  std::size_t turn_ = 0;
  std::size_t used_ = 0;
  bool other_is_busy_ = false;
};

}  // namespace divgroup::gpu
