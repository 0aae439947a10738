#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "backend/order_engine.hpp"
#include "kernels/runtime/gpu.hpp"

namespace divgroup::gpu {

/// Writes `count` rows, from row `first` on.
using FillRows = std::function<void(std::size_t first, std::size_t count, std::byte* bytes)>;

/// Gpu::upload_rows(), with the team to fill one buffer while the other crosses the bus.
void upload_staged(const Gpu& gpu, std::size_t rows, std::size_t row_bytes, const FillRows& fill,
                   void* to, ThreadTeam& team, const Pulse& pulse);

void upload_staged(const Gpu& gpu, std::span<const std::byte> from, void* to, ThreadTeam& team,
                   const Pulse& pulse);

}  // namespace divgroup::gpu
