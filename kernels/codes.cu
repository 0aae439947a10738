#include <cmath>

#include "kernels/launch.cuh"
#include "kernels/round.hpp"

// Writes the two sides of a round's matrix product: the codes of the slots and of the picks.
namespace divgroup::gpu {
namespace {

/// A thread owns a slot.
__global__ void __launch_bounds__(kThreads) encode_kernel(Slots slots, Coding coding) {
  const std::size_t slot = std::size_t{blockIdx.x} * kThreads + threadIdx.x;
  if (slot >= slots.size) return;
  slots.bounds[slot] = encode_row(slots.rows + slots.positions[slot] * slots.row_stride, coding,
                                  slots.codes + slot * slots.code_stride);
}

/// A warp owns a pick, or a row of padding whose bound passes no filter.
__global__ void __launch_bounds__(kThreads) take_picks_kernel(Slots slots, Picks picks) {
  const unsigned lane = threadIdx.x % kWarpSize;
  const unsigned pick = blockIdx.x * kWarps + threadIdx.x / kWarpSize;
  const bool padding = pick >= picks.size;
  const std::uint32_t slot = padding ? 0 : picks.slots[pick];

  const auto* from = reinterpret_cast<const int4*>(slots.codes + slot * slots.code_stride);
  auto* to = reinterpret_cast<int4*>(picks.codes + pick * slots.code_stride);
  for (unsigned i = lane; i < slots.code_stride / sizeof(int4); i += kWarpSize) to[i] = from[i];

  if (lane != 0) return;
  const RowBound bound = padding ? RowBound{0, -INFINITY} : slots.bounds[slot];
  picks.scales[pick] = bound.scale;
  picks.offsets[pick] = bound.offset;
  if (padding) return;
  picks.positions[pick] = slots.positions[slot];
  slots.nearest[slot] = kPicked;
}

}  // namespace

void encode_slots(const Gpu& gpu, const Slots& slots, const Coding& coding) {
  launch(gpu, "encoding the vectors", encode_kernel, blocks_for(slots.size, kThreads), slots,
         coding);
}

void take_picks(const Gpu& gpu, const Slots& slots, const Picks& picks) {
  static_assert(kProductStep % kWarps == 0, "the padded picks fill whole blocks");
  launch(gpu, "gathering the picks", take_picks_kernel, picks.padded_size / kWarps, slots, picks);
}

}  // namespace divgroup::gpu
