#pragma once

#include <cstddef>
#include <cstdint>

// The inner loops on rows as the caller stores them, and on clouds. simd.hpp has a set for each
// instruction set.
namespace divgroup::cpu {

enum class Stored { kFloat16, kBfloat16, kFloat32, kInt32 };

inline constexpr std::size_t kRowsMet = 4;

/// A sum is taken in runs of this many steps, which keeps its rounding small.
inline constexpr std::size_t kStepsInRun = 32;

/// Writes a float32 sum for `row` with each of 1 to kRowsMet others. It may write kRowsMet.
using MeetRows = void (*)(const void* row, const void* const* others, std::size_t count,
                          std::size_t columns, float* sums);

/// Writes direction_of() each of a row's values, less the origin if there is one.
using WriteDirection = void (*)(const void* row, const double* origin, double scale,
                                std::size_t columns, std::int32_t* direction);

inline constexpr std::size_t kCloudFan = 32;
inline constexpr std::size_t kCloudDimensions = 3;

/// With this added, a gap's bits are a normal float64 that sorts as the gap does. AVX2 and NEON
/// find the greater of two such in one step, and of two integers in several.
inline constexpr std::int64_t kGapBias = std::int64_t{1} << 53;

/// A point, or the foremost of some. The greater gap wins, and then the greater `precedence`.
struct CloudBest {
  double gap;  ///< The bits of the gap plus kGapBias, or 0 once it is picked.
  double precedence;
};

/// CloudBest for each point of a leaf, or each child of a node.
struct alignas(64) CloudLine {
  double gaps[kCloudFan];
  double precedences[kCloudFan];
};

struct CloudLeaf {
  CloudLine line;

  /// Point i is at [i % 16][i / 16], as a 32-bit multiplication takes every other lane.
  std::int32_t coordinates[kCloudDimensions][kCloudFan / 2][2];
};

struct CloudNode {
  CloudLine line;
  float low[kCloudDimensions][kCloudFan];  ///< A box that holds each child, with room for rounding.
  float high[kCloudDimensions][kCloudFan];
  float reach[kCloudFan];  ///< More than its greatest gap, unless that is 0.
};

struct CloudTree {
  CloudLeaf* leaves;
  CloudNode* levels[6];  ///< From the leaves' parents up to the root.
  unsigned depth;
};

struct DirectKernels {
  std::size_t step;  ///< Rows must have at least this many columns.

  /// By Stored.
  MeetRows products[4];
  MeetRows squared_distances[4];

  /// By NumberType. These take rows of half a step too.
  WriteDirection directions[4];

  /// Picks the point in this slot, lowers the others' gaps, and returns the foremost.
  CloudBest (*pick_in_cloud)(const CloudTree& tree, std::size_t slot);
};

}  // namespace divgroup::cpu
