#include "kernels/sampling/settle.hpp"

#include "kernels/sampling/points.cuh"
#include "kernels/sampling/screen.cuh"

namespace divgroup::gpu {
namespace {

/// A thread owns a row.
__global__ void __launch_bounds__(kThreads)
    balls_kernel(PointsView points, const std::uint32_t* rows, std::size_t count, LiveRows live,
                 Ball* balls) {
  const std::size_t index = thread_index();
  if (index >= count) return;
  const bool is_live = live.count == nullptr || live.first + index < *live.count;
  const Gap gap = is_live ? points.gaps[rows[index]] : kNoGap;
  balls[index] =
      gap == kNoGap ? Ball() : ball_of(points.coded[rows[index]], reach_of(gap, points.noise));
}

/// A warp owns a row. Two lanes multiply it again by each member of a flagged set, the nearest of
/// which shrinks its ball. The warp then measures those that still touch it, so only exact gaps are
/// kept. The lanes agree on every branch that holds a warp-wide call.
__global__ void __launch_bounds__(kThreads, 1) settle_kernel(PointsView points, ScreenJob job) {
  const std::size_t row = warp_index();
  if (row >= job.row_count || job.row_balls[row].scale == 0) return;
  const std::uint32_t position = job.rows[row];
  Gap gap = points.gaps[position];
  std::uint32_t owner = points.owners[position];
  const std::uint32_t first_owner = owner;
  const Coded coded = points.coded[position];
  float reach = reach_of(gap, points.noise);
  const BlockPicks picks(job, static_cast<unsigned>(row) / job.block_rows);

  for_each_flagged_set(
      job, static_cast<unsigned>(row), [&](unsigned panel, unsigned set, unsigned members) {
        const unsigned member = lane_index() % kSetSize;
        const std::uint32_t slot = picks.slot(panel, set * kSetSize + member);
        const Ball ball =
            slot != kNone && (members >> member & 1) != 0 ? job.picks.balls[slot] : Ball();
        const bool real = ball.scale != 0;
        std::int32_t product = real
                                   ? code_product(codes_of(points, position), slot_codes(job, slot),
                                                  job.code_stride, lane_index() / kSetSize, 2)
                                   : 0;
        product += __shfl_xor_sync(kAllLanes, product, kSetSize);
        const float covering =
            real ? reach_covering(product, coded, job.picks.coded[slot], points.noise) : reach;
        reach = fminf(reach, -warp_max(-covering));

        unsigned left = 0xffff;
        while ((left &=
                __ballot_sync(kAllLanes, may_touch(product, ball, ball_of(coded, reach)))) != 0) {
          const Pick pick = job.picks.picks[picks.slot(panel, set * kSetSize + lowest_bit(left))];
          left &= left - 1;
          if (pick.rank == owner) continue;  // met already
          const Gap exact = warp_gap(points, position, pick.position);
          if (!nearer(exact, pick.rank, gap, owner)) continue;
          gap = exact;
          owner = pick.rank;
          reach = fminf(reach, reach_of(gap, points.noise));
        }
      });

  if (owner == first_owner) return;
  __syncwarp();  // every lane has read the old values
  if (lane_index() != 0) return;
  points.gaps[position] = gap;
  points.owners[position] = owner;
}

/// A warp owns a candidate, and measures those with lesser gaps that its ball touches.
__global__ void __launch_bounds__(kThreads, 1)
    conflicts_kernel(PointsView points, ScreenJob job, unsigned first, Conflict* conflicts,
                     std::size_t room) {
  const auto row = static_cast<unsigned>(warp_index());
  if (row >= job.row_count) return;
  const std::uint32_t position = job.rows[row];
  for_each_flagged_set(job, row, [&](unsigned panel, unsigned set, unsigned members) {
    for (; members != 0; members &= members - 1) {
      const unsigned other = panel * kPanel + set * kSetSize + lowest_bit(members);
      const std::uint32_t rival = job.picks.picks[other].position;
      if (!ahead(Standing{points.gaps[position], position}, Standing{points.gaps[rival], rival}))
        continue;
      const Gap gap = warp_gap(points, position, rival);
      if (lane_index() != 0 || gap >= points.gaps[position]) continue;
      const unsigned index = atomicAdd(&job.status->count, 1U);
      if (index < room) conflicts[index] = {first + row, other, gap};
    }
  });
}

}  // namespace

void write_balls(const Gpu& gpu, const PointsView& points, const std::uint32_t* rows,
                 std::size_t count, Ball* balls, LiveRows live) {
  launch(gpu, "sizing the rows' balls", balls_kernel, blocks_for(count, kThreads), points, rows,
         count, live, balls);
}

void settle(const Gpu& gpu, const PointsView& points, const ScreenJob& job) {
  launch(gpu, "settling the flagged pairs", settle_kernel, blocks_for(job.row_count, kWarps),
         points, job);
}

void list_conflicts(const Gpu& gpu, const PointsView& points, const ScreenJob& job, unsigned first,
                    Conflict* conflicts, std::size_t room) {
  launch(gpu, "listing the conflicts", conflicts_kernel, blocks_for(job.row_count, kWarps), points,
         job, first, conflicts, room);
}

}  // namespace divgroup::gpu
