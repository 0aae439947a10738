#include "kernels/runtime/pinned.hpp"

#include <utility>

namespace divgroup::gpu {

PinnedBuffers::PinnedBuffers(cudaStream_t stream, std::size_t bytes_in_each)
    : stream_(stream), bytes_(bytes_in_each) {
  check(cudaMallocHost(&memory_, 2 * bytes_), "pinning host memory");
}

PinnedBuffers::~PinnedBuffers() {
  ignore(cudaStreamSynchronize(stream_));  // a copy may be under way
  ignore(cudaFreeHost(memory_));
}

std::byte* PinnedBuffers::take(std::size_t bytes) {
  if (used_ + bytes > bytes_) {
    filled_[turn_].record(stream_);
    if (other_is_busy_) filled_[1 - turn_].wait();
    turn_ = 1 - turn_;
    used_ = 0;
    other_is_busy_ = true;
  }
  return static_cast<std::byte*>(memory_) + turn_ * bytes_ +
         std::exchange(used_, round_up(used_ + bytes, 16));
}

}  // namespace divgroup::gpu
