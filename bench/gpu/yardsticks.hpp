#pragma once

#include <cstddef>

#include "kernels/runtime/gpu.hpp"

// What the GPU's order is held against, on the same card.
namespace divgroup::bench {

/// The multiply-adds a second of cuBLAS on large 8-bit matrices, at its best.
double int8_rate(gpu::Gpu& device);

/// The seconds for each pick of the usual GPU farthest-first: one pass over a float32 matrix on the
/// device, which updates the distances and finds the next pick, with no wait by the host.
double one_pass_seconds(gpu::Gpu& device, const float* matrix, std::size_t rows,
                        std::size_t dimensions);

}  // namespace divgroup::bench
