#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/sampling/screen.hpp"

// The tree of near rows. Its leaves' balls are screened as rows are, which on tensor cores is too
// quick to need branches above them. The functions queue work and do not wait.
namespace divgroup::gpu {

/// Some whole leaves, of which the last may be short.
struct LeavesView {
  const std::uint32_t* rows = nullptr;  ///< Positions.
  std::size_t row_count = 0;
  float* spokes = nullptr;       ///< For each row, how far its codes are from its leaf's, at most.
  std::int8_t* codes = nullptr;  ///< Of each leaf's centre.
  Coded* coded = nullptr;

  [[nodiscard]] DIVGROUP_HOST_DEVICE std::size_t size() const {
    return (row_count + kPanel - 1) / kPanel;
  }
};

/// OrderEngine::project, along the line between two far rows of each part. `ends` has room for
/// those.
void project_parts(const Gpu& gpu, const PointsView& points, const std::uint32_t* rows,
                   std::size_t row_count, const Part* parts, std::size_t part_count, Pair* ends,
                   float* along);

/// Fills the leaves' centres and spokes.
void centre_leaves(const Gpu& gpu, const PointsView& points, const LeavesView& leaves);

/// Writes for each leaf a ball that holds its rows' balls.
void fit_leaves(const Gpu& gpu, const LeavesView& leaves, const Ball* row_balls, Ball* leaf_balls);

/// Turns a screened job of leaves, with a bit for each pick, into ScreenJob::lists and their sizes,
/// which must start at 0.
void list_leaf_picks(const Gpu& gpu, const ScreenJob& job, std::uint16_t* lists,
                     std::uint32_t* sizes);

}  // namespace divgroup::gpu
