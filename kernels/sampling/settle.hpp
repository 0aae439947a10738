#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/sampling/screen.hpp"

// The steps before and after a screen of points. They queue work and do not wait.
namespace divgroup::gpu {

/// Of a longer list of rows, from its `first` on, only so many count. The rest touch nothing.
struct LiveRows {
  const std::uint32_t* count = nullptr;  ///< Null for all.
  std::size_t first = 0;
};

/// Writes the ball that a pick must touch to matter to each of these rows.
void write_balls(const Gpu& gpu, const PointsView& points, const std::uint32_t* rows,
                 std::size_t count, Ball* balls, LiveRows live = {});

/// Has each row of a screened job meet the picks that it flagged, exactly.
void settle(const Gpu& gpu, const PointsView& points, const ScreenJob& job);

/// Lists the conflicts of a job whose picks are a batch, and whose rows are its candidates from
/// `first` on. Status::count is their number, even if it passes `room`.
void list_conflicts(const Gpu& gpu, const PointsView& points, const ScreenJob& job, unsigned first,
                    Conflict* conflicts, std::size_t room);

}  // namespace divgroup::gpu
