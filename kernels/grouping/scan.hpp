#pragma once

#include <vector>

#include "backend/backend.hpp"
#include "kernels/runtime/gpu.hpp"

namespace divgroup::gpu {

/// Backend::scan on the GPU.
std::vector<Nomination> scan(Gpu& gpu, const ScanInput& input, const Tick& tick);

/// Throws unless the current device can run this build's kernels.
void check_kernels_load();

}  // namespace divgroup::gpu
