#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/similarity_bound.hpp"
#include "kernels/blas.hpp"
#include "kernels/gpu.hpp"

// The steps of a round of farthest-first. Each queues work on the job's stream and does not wait.
// All pointers are to device memory.
namespace divgroup::gpu {

/// The most candidates in a round.
inline constexpr unsigned kMaxBatch = 1024;

/// The `nearest` of a row that has been picked, which sorts it last.
inline constexpr std::int64_t kPicked = INT64_MAX;

/// The rows still in play, each in a *slot*. Slots rise with position, so they break ties alike.
/// A picked row keeps its slot until the next compaction.
struct Slots {
  std::size_t size = 0;
  std::uint32_t* positions = nullptr;
  std::int64_t* nearest = nullptr;  ///< The similarity to the most similar pick.
  RowBound* bounds = nullptr;
  std::int8_t* codes = nullptr;
  std::size_t code_stride = 0;  ///< A multiple of kProductStep. The padding is zero.

  const std::int32_t* rows = nullptr;  ///< The exact directions, by position and not by slot.
  std::size_t row_stride = 0;          ///< A multiple of 4.
};

/// The slots sorted by `nearest`, then slot. The first `size` of them are the round's candidates.
struct Batch {
  unsigned size = 0;
  std::int64_t* nearest = nullptr;
  std::uint32_t* slots = nullptr;

  std::int64_t* similarities = nullptr;  ///< size x size, written only where there is a conflict.

  /// Bit b of word [w * size + j]: picking candidate 32 w + b would raise the `nearest` of j.
  std::uint32_t* conflicts = nullptr;
};

/// The picks of a round, in order.
struct Picks {
  unsigned size = 0;
  unsigned padded_size = 0;  ///< A multiple of kProductStep. The last three arrays are padded.
  std::uint32_t* slots = nullptr;
  std::uint32_t* positions = nullptr;
  float* scales = nullptr;  ///< With `offsets`, the bounds: split so that a warp's loads are dense.
  float* offsets = nullptr;
  std::int8_t* codes = nullptr;
};

/// Fills the codes and bounds of all slots from their positions.
void encode_slots(const Gpu& gpu, const Slots& slots, const Coding& coding);

/// Runs the plain algorithm among the candidates for as long as its winner beats every other slot.
/// Writes the slots that it picks, at least one, and their number.
void choose_picks(const Gpu& gpu, const Slots& slots, const Batch& batch,
                  std::uint32_t* picked_slots, std::uint32_t* pick_count);

/// Fills the rest of `picks` from `picks.slots`, and marks those slots as picked.
void take_picks(const Gpu& gpu, const Slots& slots, const Picks& picks);

/// Brings `nearest` up to date in `count` slots from `first`. `products` holds, for each of those
/// slots, the dot products of its codes with the padded picks' codes.
void raise_nearest(const Gpu& gpu, const Slots& slots, std::size_t first, std::size_t count,
                   const Picks& picks, const std::int32_t* products, double centre_squared);

}  // namespace divgroup::gpu
