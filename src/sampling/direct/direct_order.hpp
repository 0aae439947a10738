#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/backend.hpp"
#include "backend/simd.hpp"
#include "backend/space.hpp"

// Orders that the CPU finds sooner than it could code the rows for the rounds.
namespace divgroup {

/// Whether LazyOrder is quicker than the rounds, for so many picks in all.
bool suits_lazy_order(std::size_t rows, std::size_t columns, std::size_t picks);

/// Whether order_directly() is quicker than the rounds. The rows must be on the host.
bool suits_direct_order(const Space& space, const OrderTask& task);

/// What order_points() gives, for any task.
Order order_directly(const Space& space, const OrderTask& task, const cpu::Kernels& kernels,
                     unsigned threads, const Tick& tick);

/// The position whose nearest other point is farthest, and the lowest on a tie. There must be one.
std::uint32_t most_isolated(const Space& space, const cpu::Kernels& kernels, unsigned threads,
                            const Tick& tick);

}  // namespace divgroup
