#include "kernels/screen.cuh"

// The screen without tensor cores, and the checks that hold the fused one to it.
namespace divgroup::gpu {
namespace {

/// A thread owns one word of one row. It writes the word, or only compares it.
__global__ void __launch_bounds__(kThreads)
    plain_screen_kernel(ScreenJob job, ProductTile tile, bool compare) {
  const std::size_t index = thread_index();
  const auto set = static_cast<unsigned>(index % kSets);
  const auto word = static_cast<unsigned>(index / kSets % tile.words) + tile.first_word;
  const std::size_t tile_row = index / kSets / tile.words;
  if (tile_row >= tile.rows) return;
  const auto row = static_cast<unsigned>(tile.first_row + tile_row);
  BlockPicks picks(job, row / job.block_rows);
  picks.keep(job, word * job.panels_per_word(), job.panels_per_word());
  if (picks.begin >= picks.end) return;

  const std::size_t first_slot = (job.begin + tile.first_word * job.panels_per_word()) * kPanel;
  const Ball ball = job.row_balls[row];
  std::uint32_t bits = 0;
  std::uint32_t total = 0;
  for (unsigned panel = picks.begin; panel < picks.end; ++panel) {
    unsigned touched = 0;
    for (unsigned member = 0; member < kSetSize; ++member) {
      const std::uint32_t slot = picks.slot(panel, set * kSetSize + member);
      if (slot == kNone) continue;
      const std::int32_t product =
          tile.products != nullptr
              ? tile.products[tile_row * tile.slots + slot - first_slot]
              : code_product(row_codes(job, row), slot_codes(job, slot), job.code_stride);
      total += product;
      touched |= (may_touch(product, job.picks.balls[slot], ball) ? 1U : 0U) << member;
    }
    bits |= field_of(job, panel, touched);
  }
  if (compare) {
    if (bits != word_of(job, row, word, set)) atomicAdd(&job.status->unlike_bits, 1U);
    return;
  }
  word_of(job, row, word, set) = bits;
  atomicAdd(&job.status->checksum, total * row_weight(row) * set_weight(set));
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

/// A block owns what a block of the fused screen does, and a thread some of the dimensions.
__global__ void __launch_bounds__(kChunk) check_products_kernel(ScreenJob job) {
  BlockPicks picks(job, blockIdx.x);
  picks.keep(job, blockIdx.y * kPartPanels, kPartPanels);
  if (picks.begin >= picks.end) return;  // the whole block
  const unsigned first = blockIdx.x * job.block_rows;
  const unsigned end =
      job.row_count - first < job.block_rows ? job.row_count : first + job.block_rows;
  std::uint32_t expected = 0;
  for (unsigned i = threadIdx.x; i < job.code_stride; i += kChunk) {
    std::uint32_t of_rows = 0;
    for (unsigned row = first; row < end; ++row)
      of_rows += row_weight(row) * row_codes(job, row)[i];
    std::uint32_t of_picks = 0;
    if (picks.list == nullptr) {
      for (std::size_t panel = picks.begin; panel < picks.end; ++panel) {
        of_picks += job.picks.sums[panel * job.code_stride + i];
      }
    }
    for (unsigned index = 0; index < picks.list_size; ++index) {
      of_picks += set_weight(index / kSetSize % kSets) * slot_codes(job, picks.list[index])[i];
    }
    expected += of_rows * of_picks;
  }
  expected = warp_sum(expected);
  if (lane_index() == 0) atomicAdd(&job.status->checksum, 0 - expected);
}

void run_plain(const Gpu& gpu, std::string_view action, const ScreenJob& job,
               const ProductTile& tile, bool compare) {
  launch(gpu, action, plain_screen_kernel,
         blocks_for(std::size_t{tile.rows} * tile.words * kSets, kThreads), job, tile, compare);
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
  launch(gpu, "checking the products", check_products_kernel, {grid_of(job), kChunk}, job);
}

}  // namespace divgroup::gpu
