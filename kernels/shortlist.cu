#include "kernels/shortlist.hpp"

#include <algorithm>
#include <cstdint>
#include <cub/warp/warp_reduce.cuh>

#include "backend/similarity_bound.hpp"
#include "kernels/launch.cuh"

namespace divgroup::gpu {
namespace {

/// A lane's best choices so far. Every index is a constant once the loops are unrolled, so the list
/// stays in registers.
struct LaneList {
  Choice entries[kShortlist];

  __device__ void offer(Choice choice) {
    if (!better(choice, entries[kShortlist - 1])) return;
    for (Choice& entry : entries) {
      const Choice other = entry;
      const bool ahead = better(choice, other);
      entry = ahead ? choice : other;
      choice = ahead ? other : choice;
    }
  }

  __device__ void drop_first() {
    for (std::size_t i = 0; i + 1 < kShortlist; ++i) entries[i] = entries[i + 1];
    entries[kShortlist - 1] = Choice();
  }
};

struct BetterChoice {
  __device__ Choice operator()(const Choice& a, const Choice& b) const {
    return better(b, a) ? b : a;
  }
};

/// The columns' values, padded with zeros to a multiple of kProductStep.
struct Columns {
  unsigned size;
  unsigned padded_size;
  const float* scales;
  const float* offsets;
};

/// A warp owns a row. Each lane lists the best of its share of the columns, and the warp merges the
/// lists. Scores have the CPU's bits and better() is a total order, so the sharing does not show.
__global__ void __launch_bounds__(kThreads)
    shortlist_kernel(const std::int32_t* products, const float* row_scales, std::size_t rows,
                     Columns columns, Choice* lists) {
  using Reduce = cub::WarpReduce<Choice>;
  __shared__ Reduce::TempStorage reduce_storage[kWarps];
  const unsigned lane = threadIdx.x % kWarpSize;
  const unsigned warp = threadIdx.x / kWarpSize;
  const std::size_t row = std::size_t{blockIdx.x} * kWarps + warp;
  if (row >= rows) return;  // the whole warp

  const float row_scale = row_scales[row];
  LaneList list;
  const auto offer = [&](unsigned column, std::int32_t product, RowBound bound) {
    if (column < columns.size) list.offer({filter_score(product, row_scale, bound), column});
  };
  for (unsigned first = 4 * lane; first < columns.size; first += 4 * kWarpSize) {
    const int4 four = *reinterpret_cast<const int4*>(products + row * columns.padded_size + first);
    const float4 scales = *reinterpret_cast<const float4*>(columns.scales + first);
    const float4 offsets = *reinterpret_cast<const float4*>(columns.offsets + first);
    offer(first, four.x, {scales.x, offsets.x});
    offer(first + 1, four.y, {scales.y, offsets.y});
    offer(first + 2, four.z, {scales.z, offsets.z});
    offer(first + 3, four.w, {scales.w, offsets.w});
  }

  for (std::size_t place = 0; place < kShortlist; ++place) {
    const Choice best = Reduce(reduce_storage[warp]).Reduce(list.entries[0], BetterChoice{});
    if (lane == 0) lists[row * kShortlist + place] = best;
    if (list.entries[0].column == __shfl_sync(kAllLanes, best.column, 0)) list.drop_first();
    __syncwarp();  // CUB asks for this before its storage is used again
  }
}

/// Rows of `width` values on the GPU, each padded to `padded_width`, and zero rows after them. A
/// tile of products starts at any row and has a multiple of kProductStep, so a whole step more is
/// kept.
template <class T>
DeviceArray<T> upload_padded(Gpu& gpu, std::span<const T> values, std::size_t width,
                             std::size_t padded_width) {
  const std::size_t rows = values.size() / width;
  std::vector<T> padded((rows + kProductStep) * padded_width);
  for (std::size_t row = 0; row < rows; ++row) {
    std::ranges::copy(values.subspan(row * width, width), padded.data() + row * padded_width);
  }
  return {gpu, std::span<const T>(padded)};
}

}  // namespace

std::vector<Choice> shortlist(Gpu& gpu, const Blas& blas, const CodedRows& rows,
                              const CodedRows& columns, std::span<const float> offsets,
                              const Tuning& tuning) {
  const std::size_t width = round_up(rows.stride(), kProductStep);
  const auto row_codes = upload_padded(gpu, rows.codes, rows.stride(), width);
  const auto column_codes = upload_padded(gpu, columns.codes, rows.stride(), width);
  const auto column_scales = upload_padded(gpu, columns.scales, 1, 1);
  const auto column_offsets = upload_padded(gpu, offsets, 1, 1);
  const DeviceArray<float> row_scales(gpu, rows.scales);
  const DeviceArray<Choice> lists(gpu, rows.size() * kShortlist);

  const std::size_t padded_columns = round_up(columns.size(), kProductStep);
  const std::size_t step_bytes = kProductStep * padded_columns * sizeof(std::int32_t);
  const auto products = fit_to_memory(gpu, product_tile_bytes(gpu), [&](std::size_t budget) {
    const std::size_t steps =
        std::clamp<std::size_t>(budget / step_bytes, 1, divide_up(rows.size(), kProductStep));
    return DeviceArray<std::int32_t>(gpu, steps * kProductStep * padded_columns);
  });
  const std::size_t room = products.size() / padded_columns;
  const std::size_t tile_rows = tuning.tile == 0 ? room : std::min(room, tuning.tile);

  const Columns view{static_cast<unsigned>(columns.size()), static_cast<unsigned>(padded_columns),
                     column_scales.data(), column_offsets.data()};
  for (std::size_t first = 0; first < rows.size(); first += tile_rows) {
    const std::size_t count = std::min(tile_rows, rows.size() - first);
    blas.multiply(column_codes.data(), padded_columns, row_codes.data() + first * width,
                  round_up(count, kProductStep), width, products.data());
    launch(gpu, "listing the best columns", shortlist_kernel, blocks_for(count, kWarps),
           products.data(), row_scales.data() + first, count, view,
           lists.data() + first * kShortlist);
  }
  std::vector<Choice> result(lists.size());
  gpu.download(lists.data(), std::span(result));
  return result;
}

}  // namespace divgroup::gpu
