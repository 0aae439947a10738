#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/sampling/pick_panels.hpp"

// A *screen* multiplies rows by picks, and keeps only a few bits: where may_touch() holds. The
// functions queue work and do not wait. All pointers are to device memory.
namespace divgroup::gpu {

/// What the host reads back after a step.
struct Status {
  /// The screens add every product to it, weighted by its row and its place in the panel. The sum
  /// of all those is also the product of the rows' and the picks' weighted sums, which
  /// check_products() takes off. The weights are odd, so one wrong product never leaves it at 0,
  /// and several only by rare chance. They differ, so products that change places are noticed too.
  std::uint32_t checksum = 0;
  std::uint32_t unlike_bits = 0;  ///< From compare_bits().
  std::uint32_t count = 0;        ///< Of the step's results.
  std::uint32_t listed = 0;       ///< Picks in the leaves' lists.
};

/// The most picks in a leaf's list, and so the most candidates in a round.
inline constexpr unsigned kMaxBatch = kGpuBatch;

/// A list of tiles: each *block* of rows, and the panels of picks that it meets.
struct ScreenJob {
  const std::int8_t* row_codes = nullptr;
  unsigned code_stride = 0;
  const std::uint32_t* rows = nullptr;  ///< Indices in `row_codes`. Null for 0, 1, 2 and so on.
  const Ball* row_balls = nullptr;      ///< One for each of `rows`.
  unsigned row_count = 0;
  unsigned block_rows = 0;  ///< A multiple of 32, at most kThreads.

  PicksView picks;
  unsigned begin = 0;  ///< The panels.
  unsigned end = 0;

  /// If given, no block meets a panel before its own entry.
  const std::uint32_t* first_panels = nullptr;

  /// If given, each block meets only the slots in its list, as if they were the panels from 0. A
  /// list has room for `end` panels.
  const std::uint16_t* lists = nullptr;
  const std::uint32_t* list_sizes = nullptr;

  /// kSetSize for a bit for each pick, or 1 for a bit that says whether any of a set's is set.
  unsigned bits_per_set = 1;

  /// [row][word][set]. A word holds that set of several panels, the first in its lowest bits. Words
  /// that hold none of a block's panels are not written.
  std::uint32_t* bits = nullptr;
  Status* status = nullptr;

  [[nodiscard]] DIVGROUP_HOST_DEVICE unsigned panels_per_word() const { return 32 / bits_per_set; }

  /// The most panels for one block of a screen. Jobs with a bit for each pick are small, and need
  /// short parts to fill the GPU. A list is never cut.
  [[nodiscard]] DIVGROUP_HOST_DEVICE unsigned part_panels() const {
    return bits_per_set == 1 || lists != nullptr ? kMaxBatch / kPanel : 8;
  }

  [[nodiscard]] DIVGROUP_HOST_DEVICE unsigned words() const {
    return (end - begin + panels_per_word() - 1) / panels_per_word();
  }
};

/// Whether the code for the current GPU has 8-bit tensor-core instructions.
bool has_fused_screen();

/// On the tensor cores. The products never leave the registers.
void fused_screen(const Gpu& gpu, const ScreenJob& job);

/// Some rows' products with the picks of some of the job's words: [row][slot], both from the first.
struct ProductTile {
  const std::int32_t* products = nullptr;  ///< Null to have them found one at a time.
  unsigned first_row = 0;
  unsigned rows = 0;
  unsigned first_word = 0;
  unsigned words = 0;
  unsigned slots = 0;  ///< In a row of `products`.
};

/// The same bits by plain loops, for one tile. They must start at 0.
void plain_screen(const Gpu& gpu, const ScreenJob& job, const ProductTile& tile);

/// Copies the codes of the tile's rows side by side, and pads them with zeros to `padded_rows`.
void gather_rows(const Gpu& gpu, const ScreenJob& job, const ProductTile& tile,
                 unsigned padded_rows, std::int8_t* codes);

/// Takes what the job's products should add up to off Status::checksum.
void check_products(const Gpu& gpu, const ScreenJob& job);

/// Counts the sets of a screened job whose bits plain loops would write otherwise.
void compare_bits(const Gpu& gpu, const ScreenJob& job);

}  // namespace divgroup::gpu
