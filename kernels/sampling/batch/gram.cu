#include <algorithm>
#include <bit>

#include "kernels/runtime/mma.cuh"
#include "kernels/sampling/batch/designs.hpp"
#include "kernels/sampling/batch/picking.cuh"

// A coordinate is the sum of four signed 8-bit limbs times powers of 256, the last within 64 of
// zero. So a product of two rows is 16 products of limbs, which the tensor cores add up exactly in
// seven sums, one for each power. A column adds at most 3 * 2^14 to a sum.
namespace divgroup::gpu {
namespace {

constexpr unsigned kLimbs = 4;
constexpr unsigned kPowers = 2 * kLimbs - 1;

/// A fragment is what a warp gives mma(): one limb of a band of rows, over a step of columns.
constexpr unsigned kBandRows = 16;
constexpr unsigned kStepColumns = 32;
constexpr unsigned kStepQuads = kLimbs * kWarpSize;

constexpr unsigned kMostTileBands = 4;
constexpr unsigned kMeasuringThreads = 32;  ///< Few, so that one item's rows reach many processors.
constexpr unsigned kSplittingThreads = 128;
constexpr unsigned kSplittingSteps = 16;  ///< For each block.

struct GramJob {
  BatchTask task;
  Gap noise = 0;
  unsigned bands = 0;
  unsigned steps = 0;
  unsigned tile_bands = 0;  ///< A tile is a square of the matrix, with this many bands on a side.
  unsigned tiles = 0;       ///< Of an item, on or below the diagonal.

  std::byte* work = nullptr;
  std::size_t item_bytes = 0;

  // Where an item's arrays begin, after its limbs.
  std::size_t products_at = 0;
  std::size_t norms_at = 0;
  std::size_t measures_at = 0;
  std::size_t progress_at = 0;

  template <class T>
  [[nodiscard]] __device__ T* array(std::size_t item, std::size_t at) const {
    return reinterpret_cast<T*>(work + item * item_bytes + at);
  }
};

struct GramProgress {
  ItemFrame frame;
  unsigned tiles_done;
};

GramJob gram_job(const BatchTask& task, void* work) {
  GramJob job = {.task = task,
                 .noise = cosine_noise(round_up(task.batch.columns, 4)),
                 .bands = blocks_for(task.batch.rows, kBandRows),
                 .steps = blocks_for(task.batch.columns, kStepColumns),
                 .work = static_cast<std::byte*>(work)};
  job.tile_bands = std::min(std::bit_ceil(job.bands), kMostTileBands);
  const unsigned across = blocks_for(job.bands, job.tile_bands);
  job.tiles = across * (across + 1) / 2;
  const std::size_t rows = std::size_t{job.bands} * kBandRows;
  job.products_at = std::size_t{job.bands} * job.steps * kStepQuads * sizeof(int4);
  job.norms_at = job.products_at + rows * rows * sizeof(std::int64_t);
  job.measures_at = job.norms_at + rows * sizeof(std::int64_t);
  job.progress_at = job.measures_at + task.batch.rows * sizeof(RowMeasure);
  job.item_bytes = round_up(job.progress_at + sizeof(GramProgress), 128);
  return job;
}

/// kSums threads own a row.
__global__ void __launch_bounds__(kMeasuringThreads) measure_batch_kernel(GramJob job) {
  const std::size_t item = blockIdx.x;
  measure_row(job.task, item, (blockIdx.y * kMeasuringThreads + threadIdx.x) / kSums,
              first_kept_row(job.task, item), job.array<RowMeasure>(item, job.measures_at));
}

/// One limb of each of four coordinates, as the bytes of a word.
__device__ __forceinline__ int limbs_of(const std::int32_t* coordinates, unsigned limb) {
  constexpr unsigned kBalance = 0x808080;
  unsigned word = 0;
#pragma unroll
  for (unsigned i = 0; i < 4; ++i) {
    const unsigned limbs = (static_cast<unsigned>(coordinates[i]) + kBalance) ^ kBalance;
    word |= (limbs >> 8 * limb & 0xff) << 8 * i;
  }
  return static_cast<int>(word);
}

/// A block owns some steps of a band, and a warp writes one step's fragments at a time. The order
/// of the columns within a step is free, since both factors have the same.
__global__ void __launch_bounds__(kSplittingThreads) split_kernel(GramJob job) {
  const BatchTask& task = job.task;
  const std::size_t item = blockIdx.x;
  const unsigned band = blockIdx.y;
  const auto* measures = job.array<RowMeasure>(item, job.measures_at);
  const ItemFrame frame = frame_of(task, measures, first_kept_row(task, item));
  if (band == 0 && blockIdx.z == 0 && threadIdx.x == 0) {
    *job.array<GramProgress>(item, job.progress_at) = {frame, 0};
  }
  const MatrixView matrix = task.item(item);
  const unsigned row = band * kBandRows + lane_index() / 4;
  const RowCoordinates upper(task, frame, measures, row);
  const RowCoordinates lower(task, frame, measures, row + 8);
  int4* limbs = job.array<int4>(item, 0) + std::size_t{band} * job.steps * kStepQuads;
  for (unsigned step = blockIdx.z * kSplittingSteps + threadIdx.x / kWarpSize;
       step < job.steps && step < (blockIdx.z + 1) * kSplittingSteps;
       step += kSplittingThreads / kWarpSize) {
    std::int32_t a[8];
    std::int32_t b[8];
    upper.read(matrix, step * kStepColumns + lane_index() % 4, 4, a);
    lower.read(matrix, step * kStepColumns + lane_index() % 4, 4, b);
#pragma unroll
    for (unsigned limb = 0; limb < kLimbs; ++limb) {
      limbs[step * kStepQuads + limb * kWarpSize + lane_index()] = {
          limbs_of(a, limb), limbs_of(b, limb), limbs_of(a + 4, limb), limbs_of(b + 4, limb)};
    }
  }
}

/// A warp writes the products of two bands' rows, on both sides of the diagonal.
__device__ void multiply_bands(const GramJob& job, std::size_t item, unsigned down,
                               unsigned across) {
  const int4* limbs = job.array<int4>(item, 0) + lane_index();
  const int4* left = limbs + std::size_t{down} * job.steps * kStepQuads;
  const int4* right = limbs + std::size_t{across} * job.steps * kStepQuads;
  int sums[2][kPowers][4] = {};
#pragma unroll 1
  for (unsigned step = 0; step < job.steps; ++step, left += kStepQuads, right += kStepQuads) {
    int4 a[kLimbs];
    int4 b[kLimbs];
#pragma unroll
    for (unsigned limb = 0; limb < kLimbs; ++limb) {
      a[limb] = left[limb * kWarpSize];
      b[limb] = right[limb * kWarpSize];
    }
#pragma unroll
    for (unsigned j = 0; j < kLimbs; ++j) {
#pragma unroll
      for (unsigned i = 0; i < kLimbs; ++i) {
        mma(sums[0][i + j], a[i], {b[j].x, b[j].z});
        mma(sums[1][i + j], a[i], {b[j].y, b[j].w});
      }
    }
  }
  auto* products = job.array<std::int64_t>(item, job.products_at);
  const unsigned pitch = job.bands * kBandRows;
#pragma unroll
  for (unsigned i = 0; i < 8; ++i) {
    std::uint64_t sum = 0;  // it may wrap round on the way
#pragma unroll
    for (unsigned power = 0; power < kPowers; ++power) {
      sum += static_cast<std::uint64_t>(sums[i / 4][power][i % 4]) << 8 * power;
    }
    const auto product = static_cast<std::int64_t>(sum);
    const unsigned row = down * kBandRows + lane_index() / 4 + i % 4 / 2 * 8;
    const unsigned column = across * kBandRows + i / 4 * 8 + lane_index() % 4 * 2 + i % 2;
    products[row * pitch + column] = product;
    if (down != across) products[column * pitch + row] = product;
    if (row == column) job.array<std::int64_t>(item, job.norms_at)[row] = product;
  }
}

/// Other blocks of this launch wrote the products, so the loads pass by this processor's cache.
struct GramGaps {
  static constexpr int kAtOnce = 8;
  static constexpr unsigned lanes = 1;  // NOLINT(readability-identifier-naming): as in the other
  const std::int64_t* products;
  const std::int64_t* norms;
  unsigned pitch;
  bool euclidean;

  __device__ Gap operator()(std::uint32_t row, std::uint32_t other) const {
    const std::int64_t product = __ldcg(products + (other * pitch + row));
    if (!euclidean) return cosine_gap(product);
    return __ldcg(norms + row) + __ldcg(norms + other) - 2 * product;
  }
};

/// A block owns a tile, and a warp a pair of bands. The last of an item's blocks to finish picks.
__global__ void __launch_bounds__(kMostTileBands* kMostTileBands* kWarpSize, 1)
    gram_kernel(GramJob job, std::int64_t* picks) {
  const std::size_t item = blockIdx.x / job.tiles;
  unsigned tile_down = 0;
  unsigned tile_across = blockIdx.x % job.tiles;
  while (tile_across > tile_down) tile_across -= ++tile_down;
  const unsigned warp = threadIdx.x / kWarpSize;
  const unsigned down = tile_down * job.tile_bands + warp / job.tile_bands;
  const unsigned across = tile_across * job.tile_bands + warp % job.tile_bands;
  if (down < job.bands && across <= down) multiply_bands(job, item, down, across);

  auto* progress = job.array<GramProgress>(item, job.progress_at);
  __threadfence();
  __syncthreads();
  const bool last = threadIdx.x == 0 && atomicAdd(&progress->tiles_done, 1U) == job.tiles - 1;
  __threadfence();
  if (__syncthreads_or(last) == 0) return;

  const GramGaps between = {job.array<std::int64_t>(item, job.products_at),
                            job.array<std::int64_t>(item, job.norms_at), job.bands * kBandRows,
                            job.task.euclidean};
  ItemPicker(job.task, item, progress->frame, job.noise,
             job.array<RowMeasure>(item, job.measures_at), reinterpret_cast<Gap*>(dynamic_shared()),
             between)
      .run(picks + item * job.task.limit);
}

}  // namespace

bool has_gram_kernel() {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, gram_kernel), "loading the kernels");
  return attributes.ptxVersion >= 75;
}

std::size_t gram_work_bytes(const BatchTask& task) {
  return task.batch.items * gram_job(task, nullptr).item_bytes;
}

void queue_gram(const BatchTask& task, std::int64_t* picks, void* work, cudaStream_t stream) {
  const GramJob job = gram_job(task, work);
  const auto items = static_cast<unsigned>(task.batch.items);
  const std::size_t rows = task.batch.rows;
  launch(stream, "measuring a batch", measure_batch_kernel,
         Grid(dim3(items, blocks_for(rows, kMeasuringThreads / kSums)), kMeasuringThreads), job);
  launch(stream, "splitting a batch into limbs", split_kernel,
         Grid(dim3(items, job.bands, blocks_for(job.steps, kSplittingSteps)), kSplittingThreads),
         job);
  launch(stream, "ordering a batch", gram_kernel,
         Grid(items * job.tiles, job.tile_bands * job.tile_bands * kWarpSize, rows * sizeof(Gap)),
         job, picks);
}

}  // namespace divgroup::gpu
