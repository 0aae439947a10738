#include <algorithm>
#include <cub/block/block_reduce.cuh>

#include "kernels/sampling/screen.cuh"

// The screen without tensor cores, and the checks that hold the fused one to it.
namespace divgroup::gpu {
namespace {

/// A block of kThreads adds its terms to `*sum`, with one atomic. A kernel may do so once.
__device__ void add_block_terms(std::uint32_t* sum, std::uint32_t term) {
  using Reduce = cub::BlockReduce<std::uint32_t, kThreads>;
  __shared__ Reduce::TempStorage storage;
  term = Reduce(storage).Sum(term);
  if (threadIdx.x == 0) atomicAdd(sum, term);
}

/// Screens one set for one row, and returns its products' share of the checksum.
__device__ std::uint32_t screen_set(const ScreenJob& job, const ProductTile& tile,
                                    unsigned tile_row, unsigned tile_panel, unsigned set,
                                    bool compare) {
  const unsigned row = tile.first_row + tile_row;
  const unsigned panel = job.begin + tile.first_word * job.panels_per_word() + tile_panel;
  const BlockPicks picks(job, row / job.block_rows);
  if (panel < picks.begin || panel >= picks.end) return 0;
  const Ball ball = job.row_balls[row];
  std::uint32_t total = 0;
  unsigned touched = 0;
  for (unsigned member = 0; member < kSetSize; ++member) {
    const unsigned place = set * kSetSize + member;
    const std::uint32_t slot = picks.slot(panel, place);
    if (slot == kNone) continue;
    const std::int32_t product =
        tile.products != nullptr
            ? tile.products[std::size_t{tile_row} * tile.slots + tile_panel * kPanel + place]
            : code_product(row_codes(job, row), slot_codes(job, slot), job.code_stride);
    total += member_weight(member) * product;
    touched |= (may_touch(product, job.picks.balls[slot], ball) ? 1U : 0U) << member;
  }
  std::uint32_t& word = word_of(job, row, (panel - job.begin) / job.panels_per_word(), set);
  const std::uint32_t field = field_of(job, panel, touched);
  if (!compare && field != 0) atomicOr(&word, field);
  if (compare && field != (word & field_of(job, panel, 0xffff)))
    atomicAdd(&job.status->unlike_bits, 1U);
  return total * row_weight(row) * set_weight(set);
}

/// A thread owns one set for one row. It writes their bits, or only compares them.
__global__ void __launch_bounds__(kThreads)
    plain_screen_kernel(ScreenJob job, ProductTile tile, unsigned panels, bool compare) {
  const std::size_t index = thread_index();
  const auto row = static_cast<unsigned>(index / kSets / panels);
  const std::uint32_t term =
      row < tile.rows ? screen_set(job, tile, row, index / kSets % panels, index % kSets, compare)
                      : 0;
  if (!compare) add_block_terms(&job.status->checksum, term);
}

/// A warp owns a row.
__global__ void __launch_bounds__(kThreads)
    gather_rows_kernel(ScreenJob job, ProductTile tile, std::int8_t* codes) {
  const auto row = static_cast<unsigned>(warp_index());
  auto* to = reinterpret_cast<int4*>(codes + std::size_t{row} * job.code_stride);
  for (unsigned piece = lane_index(); piece < job.code_stride / sizeof(int4); piece += kWarpSize) {
    to[piece] = row < tile.rows
                    ? reinterpret_cast<const int4*>(row_codes(job, tile.first_row + row))[piece]
                    : int4{};
  }
}

/// Weighted sums of four dimensions, modulo 2^32.
struct alignas(16) QuadSums {
  std::uint32_t of[4];

  __device__ void add(const QuadSums& other) {
    for (unsigned i = 0; i < 4; ++i) of[i] += other.of[i];
  }

  __device__ void add(std::uint32_t weight, const std::int8_t* codes) {
    const std::uint32_t four = *reinterpret_cast<const std::uint32_t*>(codes);
    for (unsigned i = 0; i < 4; ++i) of[i] += weight * static_cast<std::int8_t>(four >> 8 * i);
  }
};

/// A block owns one chunk of what a block of the fused screen does. A thread owns four dimensions
/// of a slice: every sixteenth of the rows, and of the panels or the listed picks.
__global__ void __launch_bounds__(kThreads) check_products_kernel(ScreenJob job) {
  constexpr unsigned kQuads = kChunk / 4;
  constexpr unsigned kSlices = kThreads / kQuads;
  __shared__ QuadSums of_slices[kSlices][kQuads];
  BlockPicks picks(job, blockIdx.x);
  picks.keep(job, blockIdx.y * job.part_panels(), job.part_panels());
  if (picks.begin >= picks.end) return;  // the whole block
  const unsigned first = blockIdx.x * job.block_rows;
  const unsigned end =
      job.row_count - first < job.block_rows ? job.row_count : first + job.block_rows;
  const unsigned slice = threadIdx.x / kQuads;
  const unsigned quad = threadIdx.x % kQuads;
  const unsigned i = blockIdx.z * kChunk + 4 * quad;
  QuadSums of_rows = {};
#pragma unroll 8
  for (unsigned row = first + slice; row < end; row += kSlices)
    of_rows.add(row_weight(row), row_codes(job, row) + i);
  QuadSums of_picks = {};
  if (picks.list == nullptr) {
    for (std::size_t panel = picks.begin + slice; panel < picks.end; panel += kSlices)
      of_picks.add(
          *reinterpret_cast<const QuadSums*>(job.picks.sums + panel * job.code_stride + i));
  }
  for (unsigned index = slice; index < picks.list_size; index += kSlices)
    of_picks.add(place_weight(index % kPanel), slot_codes(job, picks.list[index]) + i);
  of_slices[slice][quad] = of_picks;
  __syncthreads();
  of_picks = {};
  for (const auto& other : of_slices) of_picks.add(other[quad]);
  std::uint32_t expected = 0;
  for (unsigned at = 0; at < 4; ++at) expected += of_rows.of[at] * of_picks.of[at];
  add_block_terms(&job.status->checksum, 0 - expected);
}

void run_plain(const Gpu& gpu, std::string_view action, const ScreenJob& job,
               const ProductTile& tile, bool compare) {
  const unsigned panels = std::min(tile.words * job.panels_per_word(),
                                   job.end - job.begin - tile.first_word * job.panels_per_word());
  launch(gpu, action, plain_screen_kernel,
         blocks_for(std::size_t{tile.rows} * panels * kSets, kThreads), job, tile, panels, compare);
}

}  // namespace

void plain_screen(const Gpu& gpu, const ScreenJob& job, const ProductTile& tile) {
  run_plain(gpu, "testing the products", job, tile, false);
}

void compare_bits(const Gpu& gpu, const ScreenJob& job) {
  run_plain(gpu, "comparing the screens", job, {.rows = job.row_count, .words = job.words()}, true);
}

void gather_rows(const Gpu& gpu, const ScreenJob& job, const ProductTile& tile,
                 unsigned padded_rows, std::int8_t* codes) {
  launch(gpu, "gathering the rows", gather_rows_kernel, padded_rows / kWarps, job, tile, codes);
}

void check_products(const Gpu& gpu, const ScreenJob& job) {
  dim3 blocks = grid_of(job);
  blocks.z = job.code_stride / kChunk;
  launch(gpu, "checking the products", check_products_kernel, {blocks, kThreads}, job);
}

}  // namespace divgroup::gpu
