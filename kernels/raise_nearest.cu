#include "kernels/exact_similarity.cuh"
#include "kernels/launch.cuh"
#include "kernels/round.hpp"

namespace divgroup::gpu {
namespace {

/// A lane loads the products of four picks at a time, and has one bit for each of its 32 picks.
constexpr unsigned kLoadsPerLane = kMaxBatch / 4 / kWarpSize;
static_assert(4 * kLoadsPerLane <= 32);

__device__ unsigned pick_of(unsigned lane, unsigned bit) {
  return (bit / 4 * kWarpSize + lane) * 4 + bit % 4;
}

/// The bits of this lane's picks that the bound cannot rule out.
__device__ unsigned filter_picks(const std::int32_t* products, const Picks& picks, float row_scale,
                                 float threshold, unsigned lane) {
  // All the loads start before the first is needed.
  int4 quads[kLoadsPerLane] = {};
  for (unsigned load = 0; load < kLoadsPerLane; ++load) {
    const unsigned pick = pick_of(lane, 4 * load);
    if (pick < picks.padded_size) quads[load] = *reinterpret_cast<const int4*>(products + pick);
  }
  const auto passes = [&](std::int32_t product, RowBound pick) {
    return may_pass(filter_score(product, row_scale, pick), threshold) ? 1U : 0U;
  };
  unsigned survivors = 0;
  for (unsigned load = 0; load < kLoadsPerLane; ++load) {
    const unsigned pick = pick_of(lane, 4 * load);
    if (pick >= picks.padded_size) continue;
    const float4 scales = *reinterpret_cast<const float4*>(picks.scales + pick);
    const float4 offsets = *reinterpret_cast<const float4*>(picks.offsets + pick);
    const unsigned four = passes(quads[load].x, {scales.x, offsets.x}) |
                          passes(quads[load].y, {scales.y, offsets.y}) << 1 |
                          passes(quads[load].z, {scales.z, offsets.z}) << 2 |
                          passes(quads[load].w, {scales.w, offsets.w}) << 3;
    survivors |= four << (4 * load);
  }
  return survivors;
}

/// The exact similarity of two rows, computed by a whole warp and returned to all of it.
__device__ std::int64_t warp_similarity(const Slots& slots, std::uint32_t position,
                                        std::uint32_t other, unsigned lane) {
  const int4* a = quads_of(slots, position);
  const int4* b = quads_of(slots, other);
  std::int64_t sum = 0;
  for (unsigned quad = lane; quad < slots.row_stride / 4; quad += kWarpSize) {
    sum += dot(a[quad], b[quad]);
  }
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    sum += __shfl_xor_sync(kAllLanes, sum, distance);
  }
  return sum;
}

/// A warp owns a slot. Its lanes share out the filtering, then recompute each surviving pick
/// together, so only exact similarities reach `nearest`. The lanes agree on every branch here.
__global__ void __launch_bounds__(kThreads)
    raise_nearest_kernel(Slots slots, std::size_t first, std::size_t count, Picks picks,
                         const std::int32_t* tile_products, double centre_squared) {
  const unsigned lane = threadIdx.x % kWarpSize;
  const std::size_t in_tile = std::size_t{blockIdx.x} * kWarps + threadIdx.x / kWarpSize;
  if (in_tile >= count) return;
  const std::size_t slot = first + in_tile;
  const std::int64_t before = slots.nearest[slot];
  if (before == kPicked) return;

  const std::int32_t* products = tile_products + in_tile * picks.padded_size;
  const RowBound bound = slots.bounds[slot];
  std::int64_t nearest = before;
  float threshold = filter_threshold(nearest, bound, centre_squared);
  unsigned survivors = filter_picks(products, picks, bound.scale, threshold, lane);

  while (const unsigned lanes = __ballot_sync(kAllLanes, survivors != 0)) {
    const int owner = __ffs(static_cast<int>(lanes)) - 1;
    const unsigned bits = __shfl_sync(kAllLanes, survivors, owner);
    const unsigned pick = pick_of(owner, __ffs(static_cast<int>(bits)) - 1);
    if (static_cast<int>(lane) == owner) survivors &= survivors - 1;

    // The threshold may have risen since the filter.
    const RowBound pick_bound{picks.scales[pick], picks.offsets[pick]};
    if (!may_pass(filter_score(products[pick], bound.scale, pick_bound), threshold)) continue;
    const std::int64_t similarity =
        warp_similarity(slots, slots.positions[slot], picks.positions[pick], lane);
    if (similarity <= nearest) continue;
    nearest = similarity;
    threshold = filter_threshold(nearest, bound, centre_squared);
  }

  if (nearest == before) return;
  __syncwarp();  // every lane has read the old value
  if (lane == 0) slots.nearest[slot] = nearest;
}

}  // namespace

void raise_nearest(const Gpu& gpu, const Slots& slots, std::size_t first, std::size_t count,
                   const Picks& picks, const std::int32_t* products, double centre_squared) {
  launch(gpu, "updating the nearest picks", raise_nearest_kernel, blocks_for(count, kWarps), slots,
         first, count, picks, products, centre_squared);
}

}  // namespace divgroup::gpu
