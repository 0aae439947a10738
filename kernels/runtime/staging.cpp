#include "kernels/runtime/staging.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

namespace divgroup::gpu {

void upload_staged(const Gpu& gpu, std::span<const std::byte> from, void* to, ThreadTeam& team,
                   const Pulse& pulse, std::size_t piece) {
  auto* target = static_cast<std::byte*>(to);
  if (from.size() <= 2 * piece) return gpu.upload(from, target);

  void* memory = nullptr;
  check(cudaMallocHost(&memory, 2 * piece), "pinning host memory");
  const auto unpin = [&gpu](std::byte* buffers) {
    ignore(cudaStreamSynchronize(gpu.stream()));  // after an exception, a copy may be under way
    ignore(cudaFreeHost(buffers));
  };
  const std::unique_ptr<std::byte, decltype(unpin)> buffers(static_cast<std::byte*>(memory), unpin);
  const Event sent[2];
  for (std::size_t first = 0; first < from.size(); first += piece) {
    pulse();
    const std::size_t turn = first / piece % 2;
    const std::size_t bytes = std::min(piece, from.size() - first);
    std::byte* buffer = buffers.get() + turn * piece;
    if (first >= 2 * piece) sent[turn].wait();
    team.run_ranges(bytes, 1 << 19, [&](std::size_t begin, std::size_t end, unsigned) {
      std::memcpy(buffer + begin, &from[first + begin], end - begin);
    });
    check(cudaMemcpyAsync(target + first, buffer, bytes, cudaMemcpyHostToDevice, gpu.stream()),
          "copying memory");
    sent[turn].record(gpu.stream());
  }
  gpu.wait();
}

}  // namespace divgroup::gpu
