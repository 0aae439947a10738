#include "kernels/grouping/tile_costs.hpp"

#include <algorithm>
#include <cub/warp/warp_reduce.cuh>

#include "kernels/runtime/warp.cuh"

// A cost that is too high could hide the cheapest group from the host. So a second kernel prices
// every group again and holds the lists to that, and a sum shows that host and GPU have the same
// loads, rows and lists.
namespace divgroup::gpu {
namespace {

static_assert(kTileGroups == kWarpSize);

__device__ inline std::uint32_t low_half(BusWord word) { return static_cast<std::uint32_t>(word); }
__device__ inline std::uint32_t high_half(BusWord word) { return low_half(word >> 32); }

__device__ inline double double_in(BusWord word) {
  return __longlong_as_double(static_cast<long long>(word));
}

struct ColumnJob {
  const BusWord* loads;
  const BusWord* weights;
  const BusWord* small_costs;
  const BusWord* starts;  ///< Of each row's terms and list, and of those of one more row.
  const BusWord* terms;   ///< A column and a count each.
  std::size_t stride;
  ListFormat format;
  std::uint32_t tiles_at_once;
  double* least;
  BusWord* output;

  /// It adds the terms in the CPU's order, from the same function or its table, so it gets the same
  /// bits.
  [[nodiscard]] __device__ double cost(std::size_t row, std::size_t group) const {
    double sum = 0;
    for (std::size_t at = low_half(starts[row]); at < low_half(starts[row + 1]); ++at) {
      const BusWord column = terms[2 * at];
      const BusWord tokens = terms[2 * at + 1];
      const BusWord load = loads[column * stride + group];
      const auto count = static_cast<double>(tokens);
      const double each = tokens < kSmallCounts && load < kSmallLoads
                              ? double_in(small_costs[tokens * kSmallLoads + load])
                              : token_cost(count, static_cast<double>(load));
      sum += double_in(weights[column]) * count * each;
    }
    return sum;
  }

  [[nodiscard]] __device__ double* least_of(std::size_t row) const {
    return least + row * format.tiles();
  }
  [[nodiscard]] __device__ ListWord* list_of(std::size_t row) const {
    return reinterpret_cast<ListWord*>(output + kVerdictWords) +
           format.words_in(high_half(starts[row]));
  }
  [[nodiscard]] __device__ std::size_t listed_tiles(std::size_t row) const {
    return format.tiles_in(high_half(starts[row + 1]) - high_half(starts[row]));
  }
};

/// A thread owns a change. Sums of integers are the same in any order.
__global__ void __launch_bounds__(kThreads)
    change_loads_kernel(const BusWord* changes, std::size_t size, const BusWord* terms,
                        std::size_t stride, BusWord* loads) {
  if (thread_index() >= size) return;
  const BusWord change = changes[thread_index()];
  for (terms += 2 * std::size_t{high_half(change)}; terms[1] != 0; terms += 2)
    atomicAdd(&loads[terms[0] * stride + low_half(change)], terms[1]);
}

/// A warp owns a row and a tile, and a lane one group of it, whose cost never leaves its register.
/// Blocks that run together differ in their row, and so share their loads in the cache.
__global__ void __launch_bounds__(kThreads) screen_tiles_kernel(ColumnJob job) {
  using Reduce = cub::WarpReduce<double>;
  __shared__ Reduce::TempStorage storage[kWarps];
  const std::size_t row = blockIdx.x;
  const unsigned warp = threadIdx.x / kWarpSize;
  for (std::size_t tile = blockIdx.y * kWarps + warp; tile < job.format.tiles();
       tile += job.tiles_at_once) {
    const double least = Reduce(storage[warp])
                             .Reduce(job.cost(row, tile * kTileGroups + lane_index()),
                                     [](double a, double b) { return a < b ? a : b; });
    if (lane_index() == 0) job.least_of(row)[tile] = least;
    __syncwarp();
  }
}

/// A thread owns a row and a tile. It counts the tiles that beat it, until they would fill the
/// list. That is one launch where a sort of all the tiles is a dozen.
__global__ void __launch_bounds__(kThreads) list_tiles_kernel(ColumnJob job) {
  const std::size_t row = blockIdx.y;
  if (thread_index() >= job.format.tiles()) return;
  const double* least = job.least_of(row);
  const TileCost own = {least[thread_index()], static_cast<std::uint32_t>(thread_index())};
  const auto tiles = static_cast<std::uint32_t>(job.format.tiles());
  const auto listed = static_cast<std::uint32_t>(job.listed_tiles(row));
  std::uint32_t rank = 0;
  for (std::uint32_t first = 0; first < tiles && rank < listed; first += kTileGroups) {
#pragma unroll 8
    for (std::uint32_t tile = first; tile < first + kTileGroups; ++tile)
      rank += tile < tiles && TileCost{least[tile], tile}.beats(own) ? 1 : 0;
  }
  // Only a fault makes a NaN, which would share its rank with another tile.
  if (rank < listed && own.cost <= HUGE_VAL) job.format.write(job.list_of(row), rank, own);
}

struct WordRange {
  const BusWord* words;
  std::size_t size;

  [[nodiscard]] __device__ BusWord share_of_sum(std::size_t threads) const {
    BusWord sum = 0;
    for (std::size_t at = thread_index(); at < size; at += threads) sum += weighed(words[at], at);
    return sum;
  }
};

/// A thread owns every `threads`-th word of each range.
__global__ void __launch_bounds__(kThreads)
    sum_words_kernel(WordRange state, WordRange input, WordRange lists, std::size_t threads,
                     BusWord* sum) {
  using Reduce = cub::WarpReduce<BusWord>;
  __shared__ Reduce::TempStorage storage[kWarps];
  const BusWord own =
      state.share_of_sum(threads) + input.share_of_sum(threads) + lists.share_of_sum(threads);
  const BusWord of_warp =
      Reduce(storage[threadIdx.x / kWarpSize]).Reduce(own, [](BusWord a, BusWord b) {
        return a + b;
      });
  if (lane_index() == 0) atomicAdd(sum, of_warp);
}

/// Whether a list's entry is a tile, has its cost if it starts a block, and follows the one before.
__device__ inline bool is_in_order(const ColumnJob& job, std::size_t row, std::size_t rank) {
  const double* least = job.least_of(row);
  const TileCost entry = job.format.read(job.list_of(row), rank);
  if (entry.tile >= job.format.tiles()) return false;
  if (rank % ListFormat::kBlockTiles == 0 && entry.cost != least[entry.tile]) return false;
  if (rank == 0) return true;
  const std::uint32_t before = job.format.read(job.list_of(row), rank - 1).tile;
  return before < job.format.tiles() &&
         TileCost{least[before], before}.beats({least[entry.tile], entry.tile});
}

/// A warp owns a row and a tile, and the entry of the list that has the tile's number. No group may
/// cost less than the tile's least, and one must cost that. A list that is in order lacks no tile
/// if as many tiles as it has are no worse than its last.
__global__ void __launch_bounds__(kThreads) check_tiles_kernel(ColumnJob job) {
  const std::size_t row = blockIdx.x;
  const std::size_t listed = job.listed_tiles(row);
  const double* least = job.least_of(row);
  for (std::uint32_t tile = blockIdx.y * kWarps + threadIdx.x / kWarpSize;
       tile < job.format.tiles(); tile += job.tiles_at_once) {
    const double cost = job.cost(row, std::size_t{tile} * kTileGroups + lane_index());
    const bool is_reached = __ballot_sync(kAllLanes, cost == least[tile]) != 0;
    if (cost < least[tile]) atomicAdd(&job.output[kWrongTiles], BusWord{1});
    if (lane_index() != 0) continue;
    if (!is_reached || (tile < listed && !is_in_order(job, row, tile)))
      atomicAdd(&job.output[kWrongTiles], BusWord{1});
    const std::uint32_t last = job.format.read(job.list_of(row), listed - 1).tile;
    if (last < job.format.tiles() && !TileCost{least[last], last}.beats({least[tile], tile}))
      atomicAdd(&job.output[kTilesUpToLast], BusWord{1});
  }
}

}  // namespace

void TileCosts::start(const TileCostTask& task) {
  const LoadsView& view = task.loads;
  const std::size_t rows = task.rows.size();
  const std::size_t state_words = words_of_state(view);
  const ListFormat format = task.format();
  const std::size_t pairs = kMostScreenedRows * format.tiles();
  if (!space_ || space_->state.size() < state_words || space_->least.size() < pairs) {
    const std::size_t most_blocks =
        kMostScreenedRows * divide_up(format.tiles(), ListFormat::kBlockTiles);
    space_.reset();
    space_ = gpu_.in_one_block([&] {
      return Space{DeviceArray<BusWord>(gpu_, state_words), DeviceArray<double>(gpu_, pairs),
                   DeviceArray<BusWord>(gpu_, kVerdictWords + format.words_in(most_blocks))};
    });
  }
  BusWord* state = space_->state.data();
  if (task.is_first) {
    gpu_.upload_rows(state_words, sizeof(BusWord), state,
                     [&](std::size_t first, std::size_t count, std::byte* bytes) {
                       words_.write_state(view, first, count, bytes);
                     });
  }
  const std::span<const BusWord> input = words_.input_of(task);
  if (input_.size() < input.size()) input_.reserve(room_for_input(input.size(), view));
  gpu_.upload(input, input_.data());
  if (!task.is_first && !task.changes.empty()) {
    const BusWord* changes = input_.data() + input.size() - task.changes.size();
    launch(gpu_, "changing loads", change_loads_kernel, blocks_for(task.changes.size(), kThreads),
           changes, task.changes.size(), changes - 2 * task.changed_terms.size(), view.stride,
           state);
  }

  constexpr unsigned kMostBlocksInY = 65535;
  const dim3 blocks(static_cast<unsigned>(rows),
                    std::min(blocks_for(view.stride, kThreads), kMostBlocksInY));
  BusWord* output = space_->output.data();
  const ColumnJob job = {.loads = state,
                         .weights = state + view.columns * view.stride,
                         .small_costs = state + view.columns * (view.stride + 1),
                         .starts = input_.data(),
                         .terms = input_.data() + rows + 1,
                         .stride = view.stride,
                         .format = format,
                         .tiles_at_once = blocks.y * kWarps,
                         .least = space_->least.data(),
                         .output = output};
  output_.resize(kVerdictWords + task.list_words());
  gpu_.clear(output, output_.size());
  launch(gpu_, "screening groups", screen_tiles_kernel, {blocks, kThreads}, job);
  launch(gpu_, "listing tiles", list_tiles_kernel,
         {dim3(blocks_for(format.tiles(), kThreads), blocks.x), kThreads}, job);
  // The sum comes between the two that price, so what is spoilt for both is spoilt for it too.
  const unsigned summing = std::min(blocks_for(state_words, 64 * kThreads), 1024U);
  launch(gpu_, "checking tiles", sum_words_kernel, summing, WordRange{state, state_words},
         WordRange{input_.data(), input.size()},
         WordRange{output + kVerdictWords, task.list_words()}, std::size_t{summing} * kThreads,
         output + kSumOfWords);
  launch(gpu_, "checking tiles", check_tiles_kernel, {blocks, kThreads}, job);
}

void TileCosts::finish(std::span<ListWord> lists) {
  gpu_.download(space_->output.data(), std::span(output_));
  if (words_.read(output_, lists)) return;
  throw DeviceError(
      "the GPU got the cost of a group wrong; use the CPU, and please report the output of "
      "`divgroup devices --check`");
}

}  // namespace divgroup::gpu
