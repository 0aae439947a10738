#pragma once

#include <cstddef>
#include <span>

#include "backend/multiplier.hpp"
#include "kernels/runtime/gpu.hpp"

namespace divgroup::gpu {

/// Uploads through two pinned buffers: the team fills one while the other crosses the bus. Fewer
/// bytes than two `piece`s do not repay pinning, and go directly. It waits for the last piece.
void upload_staged(const Gpu& gpu, std::span<const std::byte> from, void* to, ThreadTeam& team,
                   const Pulse& pulse, std::size_t piece = std::size_t{8} << 20);

}  // namespace divgroup::gpu
