#include <algorithm>
#include <bit>

#include "kernels/sampling/batch/designs.hpp"
#include "kernels/sampling/batch/picking.cuh"

namespace divgroup::gpu {
namespace {

constexpr unsigned kMostDirectThreads = 512;

/// A kernel needs leave to use more than 48 KiB, which includes its static shared memory.
constexpr std::size_t kUnaskedSharedBytes = std::size_t{47} << 10;

/// Where one of a block's arrays begins: in its shared memory, or in its part of the work space.
struct Placement {
  bool shared = false;
  std::size_t offset = 0;

  template <class T>
  [[nodiscard]] __device__ T* in(std::byte* work) const {
    return reinterpret_cast<T*>((shared ? dynamic_shared() : work) + offset);
  }
};

struct DirectLayout {
  unsigned quads = 0;  ///< In a row of coordinates.
  unsigned lanes = 0;  ///< That share a row.
  unsigned threads = 0;
  unsigned blocks = 0;
  Placement gaps;
  Placement coordinates;
  Placement measures;
  std::size_t shared_bytes = 0;
  std::size_t work_bytes = 0;  ///< For each block.
};

DirectLayout direct_layout(const BatchTask& task, const GpuTraits& traits) {
  const std::size_t rows = task.batch.rows;
  DirectLayout layout;
  layout.quads = divide_up(task.batch.columns, 4);
  layout.lanes = std::clamp(std::bit_floor(layout.quads / 4), 1U, kWarpSize);
  layout.threads =
      std::clamp<std::size_t>(std::bit_ceil(rows * layout.lanes), kWarpSize, kMostDirectThreads);
  const auto place = [&](std::size_t row_bytes) {
    const std::size_t bytes = round_up(rows * row_bytes, sizeof(int4));
    const bool shared = layout.shared_bytes + bytes <= traits.shared_bytes;
    std::size_t& used = shared ? layout.shared_bytes : layout.work_bytes;
    used += bytes;
    return Placement{shared, used - bytes};
  };
  layout.gaps = place(sizeof(Gap));
  layout.coordinates = place(layout.quads * sizeof(int4));
  layout.measures = place(sizeof(RowMeasure));
  // Blocks that could not run at once would only need more work space.
  layout.blocks = std::min<std::size_t>(task.batch.items,
                                        layout.work_bytes > 0 ? traits.processors : INT32_MAX);
  return layout;
}

/// Integer sums are the same in any order.
struct CoordinateGaps {
  static constexpr int kAtOnce = 1;
  const int4* coordinates;
  unsigned quads;
  unsigned lanes;
  bool euclidean;

  __device__ Gap operator()(std::uint32_t row, std::uint32_t other) const {
    const int4* a = coordinates + std::size_t{row} * quads;
    const int4* b = coordinates + std::size_t{other} * quads;
    const auto sum_of = [&](const auto& term) {
      std::int64_t sum = 0;
#pragma unroll 4
      for (unsigned quad = threadIdx.x & (lanes - 1); quad < quads; quad += lanes) {
        const int4 x = a[quad];
        const int4 y = b[quad];
        sum += term(x.x, y.x) + term(x.y, y.y) + term(x.z, y.z) + term(x.w, y.w);
      }
      for (int distance = static_cast<int>(lanes / 2); distance > 0; distance /= 2) {
        sum += __shfl_xor_sync(kAllLanes, sum, distance);
      }
      return sum;
    };
    if (!euclidean) return cosine_gap(sum_of([](int x, int y) { return std::int64_t{x} * y; }));
    return sum_of([](int x, int y) {
      // A step of 2^31 wraps round, and squares alike.
      const auto step = static_cast<int>(static_cast<unsigned>(x) - static_cast<unsigned>(y));
      return std::int64_t{step} * step;
    });
  }
};

__device__ void write_coordinates(const BatchTask& task, std::size_t item, const ItemFrame& frame,
                                  const DirectLayout& layout, const RowMeasure* measures,
                                  std::int32_t* coordinates) {
  constexpr unsigned kAtOnce = 8;
  const MatrixView matrix = task.item(item);
  const unsigned stride = 4 * layout.quads;
  const unsigned lanes = layout.lanes;
  for (std::uint32_t row = threadIdx.x / lanes; row < matrix.rows; row += blockDim.x / lanes) {
    const RowCoordinates reader(task, frame, measures, row);
    std::int32_t* out = coordinates + std::size_t{row} * stride;
    for (unsigned first = threadIdx.x % lanes; first < stride; first += kAtOnce * lanes) {
      std::int32_t values[kAtOnce];
      reader.read(matrix, first, lanes, values);
#pragma unroll
      for (unsigned i = 0; i < kAtOnce; ++i) {
        if (first + i * lanes < stride) out[first + i * lanes] = values[i];
      }
    }
  }
}

struct DirectJob {
  BatchTask task;
  DirectLayout layout;
  Gap noise;
  std::byte* work;
};

/// A block owns an item at a time.
__global__ void __launch_bounds__(kMostDirectThreads, 1)
    direct_kernel(DirectJob job, std::int64_t* picks) {
  const BatchTask& task = job.task;
  const DirectLayout& layout = job.layout;
  std::byte* work = job.work + blockIdx.x * layout.work_bytes;
  auto* measures = layout.measures.in<RowMeasure>(work);
  auto* coordinates = layout.coordinates.in<std::int32_t>(work);
  const CoordinateGaps between = {reinterpret_cast<const int4*>(coordinates), layout.quads,
                                  layout.lanes, task.euclidean};
  for (std::size_t item = blockIdx.x; item < task.batch.items; item += layout.blocks) {
    const std::uint32_t first_kept = first_kept_row(task, item);
    for (std::uint32_t first = 0; first < task.batch.rows; first += blockDim.x / kSums) {
      measure_row(task, item, first + threadIdx.x / kSums, first_kept, measures);
    }
    __syncthreads();
    const ItemFrame frame = frame_of(task, measures, first_kept);
    write_coordinates(task, item, frame, layout, measures, coordinates);
    __syncthreads();
    ItemPicker(task, item, frame, job.noise, measures, layout.gaps.in<Gap>(work), between)
        .run(picks + item * task.limit);
    __syncthreads();
  }
}

}  // namespace

std::size_t direct_work_bytes(const BatchTask& task, const GpuTraits& traits) {
  const DirectLayout layout = direct_layout(task, traits);
  return layout.blocks * layout.work_bytes;
}

void queue_direct(const BatchTask& task, const GpuTraits& traits, std::int64_t* picks, void* work,
                  cudaStream_t stream) {
  const DirectLayout layout = direct_layout(task, traits);
  if (layout.shared_bytes > kUnaskedSharedBytes) {
    // Always the most, so that calls on other threads cannot lower it before the launch.
    check(cudaFuncSetAttribute(reinterpret_cast<const void*>(direct_kernel),
                               cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(traits.shared_bytes)),
          "asking for shared memory");
  }
  const DirectJob job = {task, layout, cosine_noise(std::size_t{4} * layout.quads),
                         static_cast<std::byte*>(work)};
  launch(stream, "ordering a batch", direct_kernel,
         Grid(layout.blocks, layout.threads, layout.shared_bytes), job, picks);
}

}  // namespace divgroup::gpu
