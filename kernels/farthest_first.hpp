#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "backend/backend.hpp"
#include "kernels/gpu.hpp"

namespace divgroup::gpu {

/// Backend::farthest_first on the GPU.
std::vector<std::uint32_t> farthest_first(Gpu& gpu, const UnitRows& rows, std::uint32_t first,
                                          std::size_t limit, const Tuning& tuning,
                                          const Tick& tick);

}  // namespace divgroup::gpu
