#include "kernels/shortlist.hpp"

#include <algorithm>
#include <cstdint>
#include <cub/warp/warp_reduce.cuh>

#include "kernels/blas.hpp"
#include "kernels/warp.cuh"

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
  const std::int8_t* codes;
  unsigned width;
};

/// A warp owns a row. Each lane lists the best of its share of the columns, and the warp merges the
/// lists. Scores have the CPU's bits and better() is a total order, so the sharing does not show.
__global__ void __launch_bounds__(kThreads)
    shortlist_kernel(const std::int32_t* products, const std::int8_t* row_codes,
                     const float* row_scales, std::size_t rows, Columns columns, Choice* lists,
                     std::uint32_t* wrong_products) {
  using Reduce = cub::WarpReduce<Choice>;
  __shared__ Reduce::TempStorage reduce_storage[kWarps];
  const unsigned lane = threadIdx.x % kWarpSize;
  const unsigned warp = threadIdx.x / kWarpSize;
  const std::size_t row = std::size_t{blockIdx.x} * kWarps + warp;
  if (row >= rows) return;  // the whole warp

  const std::size_t sampled = (row * 7919 + rows) % columns.size;
  const std::int32_t again = warp_sum(code_product(row_codes + row * columns.width,
                                                   columns.codes + sampled * columns.width,
                                                   columns.width, lane, kWarpSize));
  if (lane == 0 && again != products[row * columns.padded_size + sampled])
    atomicAdd(wrong_products, 1U);

  const float row_scale = row_scales[row];
  LaneList list;
  const auto offer = [&](unsigned column, std::int32_t product, ColumnTerms bound) {
    if (column < columns.size) list.offer({shortlist_score(product, row_scale, bound), column});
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
void upload_padded(DeviceArray<T>& to, std::span<const T> values, std::size_t width,
                   std::size_t padded_width) {
  const std::size_t rows = values.size() / width;
  std::vector<T> padded((rows + kProductStep) * padded_width);
  for (std::size_t row = 0; row < rows; ++row) {
    std::ranges::copy(values.subspan(row * width, width), padded.data() + row * padded_width);
  }
  to.assign(padded);
}

}  // namespace

std::vector<Choice> Shortlister::run(const CodedRows& rows, const CodedRows& columns,
                                     std::span<const float> offsets, const Tuning& tuning) {
  const std::size_t width = round_up(rows.stride(), kProductStep);
  upload_padded(row_codes_, rows.codes, rows.stride(), width);
  upload_padded(column_codes_, columns.codes, rows.stride(), width);
  upload_padded(column_scales_, columns.scales, 1, 1);
  upload_padded(column_offsets_, offsets, 1, 1);
  row_scales_.assign(rows.scales);
  lists_.reserve(rows.size() * kShortlist);
  wrong_products_.reserve(1);
  gpu_.clear(wrong_products_.data(), 1);

  const std::size_t padded_columns = round_up(columns.size(), kProductStep);
  const std::size_t step = kProductStep * padded_columns;
  const std::size_t wanted = std::min(product_tile_bytes(gpu_) / sizeof(std::int32_t),
                                      divide_up(rows.size(), kProductStep) * step);
  if (wanted > products_wanted_ || step > products_.size()) {
    products_ = DeviceArray<std::int32_t>(gpu_);
    products_wanted_ = std::max(wanted, 2 * products_wanted_);
    products_ =
        fit_to_memory(gpu_, products_wanted_ * sizeof(std::int32_t), [&](std::size_t budget) {
          return DeviceArray<std::int32_t>(gpu_, std::max(step, budget / sizeof(std::int32_t)));
        });
  }
  const std::size_t room = std::max(std::min(wanted, products_.size()), step) / step * kProductStep;
  const std::size_t tile_rows = tuning.tile == 0 ? room : std::min(room, tuning.tile);

  const Columns view{static_cast<unsigned>(columns.size()),
                     static_cast<unsigned>(padded_columns),
                     column_scales_.data(),
                     column_offsets_.data(),
                     column_codes_.data(),
                     static_cast<unsigned>(width)};
  for (std::size_t first = 0; first < rows.size(); first += tile_rows) {
    const std::size_t count = std::min(tile_rows, rows.size() - first);
    const std::int8_t* codes = row_codes_.data() + first * width;
    gpu_.blas().multiply(column_codes_.data(), padded_columns, codes, round_up(count, kProductStep),
                         width, products_.data());
    launch(gpu_, "listing the best columns", shortlist_kernel, blocks_for(count, kWarps),
           products_.data(), codes, row_scales_.data() + first, count, view,
           lists_.data() + first * kShortlist, wrong_products_.data());
  }
  if (gpu_.fetch(wrong_products_.data(), 1).front() != 0) throw DeviceError(kWrongProduct);
  return gpu_.fetch(lists_.data(), rows.size() * kShortlist);
}

}  // namespace divgroup::gpu
