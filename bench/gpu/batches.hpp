#pragma once

#include "kernels/runtime/gpu.hpp"

namespace divgroup::bench {

/// Prints the times of farthest_first_batch_on_gpu(), called and replayed from a CUDA graph. Throws
/// unless both give the CPU's picks.
void time_batches(gpu::Gpu& device);

}  // namespace divgroup::bench
