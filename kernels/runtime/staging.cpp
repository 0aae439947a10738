#include "kernels/runtime/staging.hpp"

#include <cstring>

namespace divgroup::gpu {

void upload_staged(const Gpu& gpu, std::size_t rows, std::size_t row_bytes, const FillRows& fill,
                   void* to, ThreadTeam& team, const Pulse& pulse) {
  gpu.upload_rows(rows, row_bytes, to, [&](std::size_t first, std::size_t count, std::byte* bytes) {
    pulse();
    team.run_ranges(count, divide_up(1 << 19, row_bytes),
                    [&](std::size_t begin, std::size_t end, unsigned) {
                      fill(first + begin, end - begin, bytes + begin * row_bytes);
                    });
  });
}

void upload_staged(const Gpu& gpu, std::span<const std::byte> from, void* to, ThreadTeam& team,
                   const Pulse& pulse) {
  const auto copy = [&](std::size_t first, std::size_t count, std::byte* bytes) {
    std::memcpy(bytes, &from[first], count);
  };
  upload_staged(gpu, from.size(), 1, copy, to, team, pulse);
}

}  // namespace divgroup::gpu
