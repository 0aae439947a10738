#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "divgroup/vectors.hpp"
#include "kernels/runtime/gpu.hpp"

namespace divgroup::gpu {

/// Backend::squared_sums. There is at least one run.
std::vector<double> squared_sums(Gpu& gpu, const DeviceMatrix& matrix,
                                 std::span<const std::uint32_t> rows,
                                 std::span<const std::size_t> starts);

}  // namespace divgroup::gpu
