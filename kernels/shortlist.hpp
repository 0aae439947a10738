#pragma once

#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "kernels/blas.hpp"
#include "kernels/gpu.hpp"

namespace divgroup::gpu {

/// Backend::shortlist. cuBLAS multiplies a tile of rows at a time, and a kernel reduces the tile
/// while it is in the L2 cache.
std::vector<Choice> shortlist(Gpu& gpu, const Blas& blas, const CodedRows& rows,
                              const CodedRows& columns, std::span<const float> offsets,
                              const Tuning& tuning);

}  // namespace divgroup::gpu
