#include "kernels/sampling/screener.hpp"

#include <algorithm>

#include "kernels/runtime/blas.hpp"

namespace divgroup::gpu {
namespace {

/// The picks of a word of single bits.
constexpr std::size_t kWordSlots = 32 * kPanel;

std::size_t tile_rows_for(std::size_t budget, unsigned code_stride) {
  const std::size_t row_bytes = code_stride + kWordSlots * sizeof(std::int32_t);
  return std::max<std::size_t>(budget / row_bytes / kProductStep, 1) * kProductStep;
}

}  // namespace

Screener::Screener(Gpu& gpu, ScreenKernel screen, unsigned code_stride, std::size_t most_words,
                   std::size_t budget)
    : gpu_(gpu),
      screen_(screen),
      status_(gpu, 1),
      bits_(gpu, most_words),
      gathered_(gpu, screen == ScreenKernel::kCublas
                         ? tile_rows_for(budget, code_stride) * code_stride
                         : 0),
      products_(gpu, gathered_.size() / code_stride * kWordSlots) {
  gpu.clear(status_.data(), 1);
}

ScreenJob Screener::run(ScreenJob job) {
  job.bits = bits_.data();
  job.status = status_.data();
  if (screen_ == ScreenKernel::kCublas)
    gpu_.clear(job.bits, std::size_t{job.row_count} * job.words() * kSets);
  if (screen_ != ScreenKernel::kCublas) {
    fused_screen(gpu_, job);
  } else if (job.lists != nullptr) {  // a call of cuBLAS for each leaf would take longer
    plain_screen(gpu_, job, {.rows = job.row_count, .words = job.words()});
  } else {
    run_cublas(job);
  }
  check_products(gpu_, job);
  if (screen_ == ScreenKernel::kCompared) compare_bits(gpu_, job);
  return job;
}

void Screener::run_cublas(const ScreenJob& job) {
  const auto tile_rows = static_cast<unsigned>(gathered_.size() / job.code_stride);
  for (unsigned first_row = 0; first_row < job.row_count; first_row += tile_rows) {
    ProductTile tile = {products_.data(), first_row,
                        std::min(tile_rows, job.row_count - first_row)};
    const auto padded_rows = static_cast<unsigned>(round_up(tile.rows, kProductStep));
    gather_rows(gpu_, job, tile, padded_rows, gathered_.data());
    for (; tile.first_word < job.words(); tile.first_word += tile.words) {
      const std::size_t first_panel = job.begin + tile.first_word * job.panels_per_word();
      tile.words = std::min(job.bits_per_set, job.words() - tile.first_word);
      tile.slots = static_cast<unsigned>(std::min(kWordSlots, (job.end - first_panel) * kPanel));
      gpu_.blas().multiply(job.picks.codes + first_panel * kPanel * job.code_stride, tile.slots,
                           gathered_.data(), padded_rows, job.code_stride, products_.data());
      plain_screen(gpu_, job, tile);
    }
  }
}

}  // namespace divgroup::gpu
