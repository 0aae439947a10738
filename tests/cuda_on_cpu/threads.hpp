#pragma once

#include <vector_types.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

// NOLINTBEGIN(readability-identifier-naming): CUDA's names
extern uint3 threadIdx;
extern uint3 blockIdx;
extern dim3 blockDim;
// NOLINTEND(readability-identifier-naming)

// CUDA's threads as fibers on the calling thread. Blocks run one at a time, and blocks, warps and
// lanes in a shuffled order. Each warp runs as far ahead of the others as its barriers allow.
namespace cuda_on_cpu {

/// Reports what would be undefined behaviour on a GPU, and aborts as a sanitizer does.
[[noreturn]] void misuse(std::string_view what);

/// Calls `kernel` once for every thread of the grid.
void run_grid(dim3 blocks, unsigned threads_per_block, std::size_t shared_bytes,
              const std::function<void()>& kernel);

/// The running block's `shared_bytes`, whose end AddressSanitizer guards.
std::byte* dynamic_shared_memory();

/// Waits for the whole block, which must arrive from the same line. Returns whether any voted true.
bool block_barrier(bool vote, int line);

struct Exchange {
  std::uint64_t value = 0;  ///< What the source lane gave.
  unsigned non_zero = 0;    ///< The lanes that gave anything but 0.
};

/// Waits for the lanes of `mask`. Like a shuffle or a vote on a GPU, it does not order memory.
Exchange warp_exchange(unsigned mask, std::uint64_t value, unsigned source_lane);

/// The same, but the first lane of `mask` gets each of their values, at `of_lanes[lane]`.
void warp_gather(unsigned mask, std::uint64_t value, std::uint64_t* of_lanes);

/// Waits for the whole warp, and calls `run` once with each lane's `operands`.
void warp_instruction(void* operands, void (*run)(void* const* lanes));

/// Waits for the lanes of `mask`, and orders their memory accesses.
void warp_barrier(unsigned mask);

}  // namespace cuda_on_cpu
