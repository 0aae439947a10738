#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <string_view>

#include "kernels/runtime/gpu.hpp"

namespace divgroup::gpu {

inline constexpr unsigned kWarpSize = 32;
inline constexpr unsigned kAllLanes = 0xffffffff;

/// The size of a block, unless a launch names another.
inline constexpr unsigned kThreads = 256;
inline constexpr unsigned kWarps = kThreads / kWarpSize;

inline unsigned blocks_for(std::size_t items, std::size_t items_per_block) {
  return static_cast<unsigned>(divide_up(items, items_per_block));
}

struct Grid {
  Grid(unsigned count) : blocks(count) {}
  Grid(dim3 shape, unsigned threads_per_block, std::size_t dynamic_shared_bytes = 0)
      : blocks(shape), threads(threads_per_block), shared_bytes(dynamic_shared_bytes) {}

  dim3 blocks;
  unsigned threads = kThreads;
  std::size_t shared_bytes = 0;
};

/// Queues a kernel on a caller's stream. A graph can capture that.
template <class... Parameters, class... Arguments>
void launch(cudaStream_t stream, std::string_view action, void (*kernel)(Parameters...), Grid grid,
            const Arguments&... arguments) {
  cudaLaunchConfig_t config{};
  config.gridDim = grid.blocks;
  config.blockDim = dim3(grid.threads);
  config.dynamicSmemBytes = grid.shared_bytes;
  config.stream = stream;
  check(cudaLaunchKernelEx(&config, kernel, arguments...), action);
}

/// Queues a kernel on the job's stream.
template <class... Parameters, class... Arguments>
void launch(const Gpu& gpu, std::string_view action, void (*kernel)(Parameters...), Grid grid,
            const Arguments&... arguments) {
  gpu.queue(action, [&] { launch(gpu.stream(), action, kernel, grid, arguments...); });
}

}  // namespace divgroup::gpu
