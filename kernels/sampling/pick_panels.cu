#include "kernels/sampling/pick_panels.hpp"

#include "kernels/sampling/points.cuh"
#include "kernels/sampling/screen.cuh"

namespace divgroup::gpu {
namespace {

/// A warp owns a slot, counted from `first`. The grid covers whole panels.
__global__ void __launch_bounds__(kThreads)
    encode_picks_kernel(PointsView points, PicksView view, std::size_t first, std::size_t end,
                        bool picked) {
  const std::size_t slot = first + warp_index();
  std::int8_t* codes = view.codes + slot * points.code_stride;
  if (slot >= end || view.picks[slot].position == kNone) {
    for (unsigned quad = lane_index(); quad < points.code_stride / 4; quad += kWarpSize) {
      reinterpret_cast<std::uint32_t*>(codes)[quad] = 0;
    }
    if (lane_index() == 0) view.balls[slot] = Ball();
    return;
  }
  float scale = kLeastScale;
  if (view.set_balls != nullptr) {
    const std::size_t member = slot / kSetSize * kSetSize + lane_index() % kSetSize;
    scale = warp_max(member < end ? points.coded[view.picks[member].position].scale : 0);
  }
  const std::uint32_t position = view.picks[slot].position;
  const Coded coded = warp_encode(points, position, scale, codes);
  if (lane_index() != 0) return;
  view.coded[slot] = coded;
  view.balls[slot] = ball_of(coded, 0);
  if (picked) points.gaps[position] = kNoGap;
}

/// A block owns a panel, a thread some of its dimensions, and each of the first threads a set.
__global__ void __launch_bounds__(kThreads)
    summarise_panels_kernel(PicksView view, unsigned code_stride, std::size_t first_panel) {
  const std::size_t panel = first_panel + blockIdx.x;
  for (unsigned i = threadIdx.x; i < code_stride; i += kThreads) {
    std::uint32_t sum = 0;
    for (unsigned place = 0; place < kPanel; ++place) {
      sum += place_weight(place) * view.codes[(panel * kPanel + place) * code_stride + i];
    }
    view.sums[panel * code_stride + i] = sum;
  }
  if (view.set_balls == nullptr || threadIdx.x >= kSets) return;
  const Ball* members = view.balls + panel * kPanel + threadIdx.x * kSetSize;
  Ball set = members[0];
  for (unsigned i = 1; i < kSetSize; ++i) {
    set.radius = fmaxf(set.radius, members[i].radius);
    set.offset = fminf(set.offset, members[i].offset);
  }
  view.set_balls[panel * kSets + threadIdx.x] = set;
}

}  // namespace

PickPanels::PickPanels(Gpu& gpu, const PointsView& points, std::size_t most_picks, bool in_sets)
    : gpu_(gpu),
      points_(points),
      picks_(gpu, round_up(most_picks, kPanel)),
      codes_(gpu, picks_.size() * points.code_stride),
      coded_(gpu, picks_.size()),
      balls_(gpu, picks_.size()),
      set_balls_(gpu, in_sets ? picks_.size() / kSetSize : 0),
      sums_(gpu, codes_.size() / kPanel),
      view_{picks_.data(), codes_.data(),     coded_.data(),
            balls_.data(), set_balls_.data(), sums_.data()} {}

void PickPanels::write(std::size_t first_panel, std::span<const Pick> picks, bool picked) {
  gpu_.upload(picks, view_.picks + first_panel * kPanel);
  encode(first_panel, picks.size(), picked);
}

void PickPanels::encode(std::size_t first_panel, std::size_t count, bool picked) {
  const std::size_t first = first_panel * kPanel;
  const unsigned panels = blocks_for(count, kPanel);
  launch(gpu_, "encoding the picks", encode_picks_kernel, panels * (kPanel / kWarps), points_,
         view_, first, first + count, picked);
  launch(gpu_, "summing the picks", summarise_panels_kernel, panels, view_, points_.code_stride,
         first_panel);
}

}  // namespace divgroup::gpu
