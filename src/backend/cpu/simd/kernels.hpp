#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// The inner loops of farthest-first, one set for each instruction set.
namespace divgroup::cpu {

/// Codes are stored in quads of four dimensions, which is what a dot-product instruction takes.
inline constexpr std::size_t kPanelRows = 64;
inline constexpr std::size_t kBlockPicks = 12;

/// kPanelRows rows, one in each SIMD lane.
struct PanelView {
  const std::uint32_t* quads;  ///< [quad][row], each code plus Kernels::code_offset.
  const float* scales;
  const float* thresholds;
};

/// Picks in blocks of kBlockPicks; the last block is padded with picks that never pass.
struct PicksView {
  const std::uint32_t* quads;       ///< [block][quad][pick]
  const std::int32_t* corrections;  ///< What the rows' code_offset adds to a product, negated.
  const float* scales;
  const float* offsets;
};

/// A pair that the filter could not rule out.
struct Hit {
  float score;
  std::uint32_t row;
  std::uint32_t pick;
};

struct Kernels {
  const char* name;
  int levels;       ///< Codes run from -levels to levels.
  int code_offset;  ///< x86 multiplies unsigned bytes by signed ones, so rows are shifted up.

  /// Multiplies a panel by the picks from `begin`, the start of a block, to `end`, and writes the
  /// pairs for which may_pass() holds. Returns the end of the hits.
  Hit* (*filter)(const PanelView& panel, const PicksView& picks, std::size_t quads,
                 std::size_t begin, std::size_t end, Hit* hits);

  std::int64_t (*similarity)(const std::int32_t* a, const std::int32_t* b, std::size_t stride);
};

/// Those that this processor runs, fastest first.
std::span<const Kernels* const> supported_kernels();

/// The fastest, or the one that the environment variable DIVGROUP_ISA names.
const Kernels& chosen_kernels();

extern const Kernels kPortableKernels;
extern const Kernels kAvx2Kernels;
extern const Kernels kAvxVnniKernels;
extern const Kernels kAvx512VnniKernels;
extern const Kernels kNeonDotKernels;

}  // namespace divgroup::cpu
