#include "kernels/sampling/leaves.hpp"

#include "kernels/sampling/points.cuh"
#include "kernels/sampling/screen.cuh"

namespace divgroup::gpu {
namespace {

__device__ float product_of(const PointsView& points, std::uint32_t a, std::uint32_t b) {
  return static_cast<float>(
      code_product(codes_of(points, a), codes_of(points, b), points.code_stride));
}

/// A warp owns a part, and each lane a row of a sample of it.
__global__ void __launch_bounds__(kThreads)
    ends_kernel(PointsView points, const std::uint32_t* rows, const Part* parts, std::size_t count,
                Pair* ends) {
  if (warp_index() >= count) return;
  const Part part = parts[warp_index()];
  const std::uint32_t mine =
      rows[part.begin + std::size_t{part.end - part.begin} * lane_index() / kWarpSize];
  const auto farthest_from = [&](std::uint32_t other) {
    const float apart =
        codes_apart(product_of(points, mine, other), points.coded[mine], points.coded[other]);
    const unsigned farthest = __ballot_sync(kAllLanes, !(apart < warp_max(apart)));
    return __shfl_sync(kAllLanes, mine, lowest_bit(farthest));
  };
  const std::uint32_t one_end = farthest_from(rows[part.begin]);
  const std::uint32_t other_end = farthest_from(one_end);
  if (lane_index() == 0) ends[warp_index()] = {one_end, other_end};
}

/// A thread owns a row, and searches for its part.
__global__ void __launch_bounds__(kThreads)
    project_kernel(PointsView points, const std::uint32_t* rows, const Part* parts,
                   std::size_t count, const Pair* ends, float* along) {
  const std::size_t index = thread_index();
  std::size_t low = 0;
  for (std::size_t high = count; high - low > 1;) {
    const std::size_t middle = (low + high) / 2;
    (parts[middle].begin <= index ? low : high) = middle;
  }
  if (index < parts[low].begin || index >= parts[low].end) return;
  const std::uint32_t row = rows[index];
  const auto toward = [&](std::uint32_t end) {
    return product_of(points, row, end) * points.coded[end].scale;
  };
  along[index] = (toward(ends[low].a) - toward(ends[low].b)) * points.coded[row].scale;
}

/// A block owns a leaf. Each thread finds the mean of some dimensions, and then one row's spoke.
__global__ void __launch_bounds__(kPanel, 1)
    centre_leaves_kernel(PointsView points, LeavesView leaves) {
  const std::size_t first = std::size_t{blockIdx.x} * kPanel;
  const std::size_t count = leaves.row_count - first < kPanel ? leaves.row_count - first : kPanel;
  const std::uint32_t* rows = leaves.rows + first;
  float scale = 0;  // the greatest, at which the mean's codes fit
  for (unsigned i = 0; i < count; ++i) scale = fmaxf(scale, points.coded[rows[i]].scale);
  std::int8_t* codes = leaves.codes + std::size_t{blockIdx.x} * points.code_stride;
  for (unsigned dimension = threadIdx.x; dimension < points.code_stride; dimension += kPanel) {
    float sum = 0;
    for (unsigned i = 0; i < count; ++i) {
      sum += points.coded[rows[i]].scale * static_cast<float>(codes_of(points, rows[i])[dimension]);
    }
    codes[dimension] = static_cast<std::int8_t>(rintf(sum / (scale * static_cast<float>(count))));
  }
  __syncthreads();
  if (threadIdx.x >= count) return;
  const Coded centre = exactly(scale, code_product(codes, codes, points.code_stride));
  const std::uint32_t row = rows[threadIdx.x];
  const std::int32_t product = code_product(codes, codes_of(points, row), points.code_stride);
  leaves.spokes[first + threadIdx.x] =
      codes_apart(static_cast<float>(product), points.coded[row], centre);
  if (threadIdx.x == 0) leaves.coded[blockIdx.x] = centre;
}

/// A warp owns a leaf. A ball holds a row's if its radius is the spoke and that radius together.
__global__ void __launch_bounds__(kThreads)
    fit_leaves_kernel(LeavesView leaves, const Ball* row_balls, Ball* leaf_balls) {
  const std::size_t leaf = warp_index();
  if (leaf >= leaves.size()) return;
  float radius = -1;
  for (std::size_t row = leaf * kPanel + lane_index(); row < (leaf + 1) * kPanel;
       row += kWarpSize) {
    if (row >= leaves.row_count || row_balls[row].scale == 0) continue;
    radius = fmaxf(radius, leaves.spokes[row] + row_balls[row].radius);
  }
  radius = warp_max(radius);
  if (lane_index() == 0)
    leaf_balls[leaf] = radius < 0 ? Ball() : ball_of(leaves.coded[leaf], radius);
}

/// A thread owns a word of a leaf's bits. A list's order changes no result.
__global__ void __launch_bounds__(kThreads)
    list_picks_kernel(ScreenJob job, std::uint16_t* lists, std::uint32_t* sizes) {
  const std::size_t index = thread_index();
  const std::size_t leaf = index / kSets / job.words();
  if (leaf >= job.row_count) return;
  std::uint32_t bits = job.bits[index];
  if (bits == 0) return;
  const auto count = static_cast<unsigned>(__popc(bits));
  std::uint16_t* out = lists + leaf * job.end * kPanel + atomicAdd(&sizes[leaf], count);
  atomicAdd(&job.status->listed, count);
  const std::size_t first =
      index / kSets % job.words() * job.panels_per_word() * kPanel + index % kSets * kSetSize;
  for (; bits != 0; bits &= bits - 1) {
    const unsigned bit = lowest_bit(bits);
    *out++ = static_cast<std::uint16_t>(first + bit / kSetSize * kPanel + bit % kSetSize);
  }
}

}  // namespace

void project_parts(const Gpu& gpu, const PointsView& points, const std::uint32_t* rows,
                   std::size_t row_count, const Part* parts, std::size_t part_count, Pair* ends,
                   float* along) {
  launch(gpu, "choosing the tree's cuts", ends_kernel, blocks_for(part_count, kWarps), points, rows,
         parts, part_count, ends);
  launch(gpu, "projecting the rows", project_kernel, blocks_for(row_count, kThreads), points, rows,
         parts, part_count, ends, along);
}

void centre_leaves(const Gpu& gpu, const PointsView& points, const LeavesView& leaves) {
  launch(gpu, "centring the leaves", centre_leaves_kernel,
         {static_cast<unsigned>(leaves.size()), kPanel}, points, leaves);
}

void fit_leaves(const Gpu& gpu, const LeavesView& leaves, const Ball* row_balls, Ball* leaf_balls) {
  launch(gpu, "sizing the leaves' balls", fit_leaves_kernel, blocks_for(leaves.size(), kWarps),
         leaves, row_balls, leaf_balls);
}

void list_leaf_picks(const Gpu& gpu, const ScreenJob& job, std::uint16_t* lists,
                     std::uint32_t* sizes) {
  launch(gpu, "listing the leaves' picks", list_picks_kernel,
         blocks_for(std::size_t{job.row_count} * job.words() * kSets, kThreads), job, lists, sizes);
}

}  // namespace divgroup::gpu
