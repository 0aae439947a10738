#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/sampling/screen.hpp"

// The steps before and after a screen of points. They queue work and do not wait.
namespace divgroup::gpu {

/// Writes the ball that a pick must touch to matter to each of these rows.
void write_balls(const Gpu& gpu, const PointsView& points, const std::uint32_t* rows,
                 std::size_t count, Ball* balls);

/// Has each row of a screened job meet the picks that it flagged, exactly.
void settle(const Gpu& gpu, const PointsView& points, const ScreenJob& job);

struct Change {
  Gap gap = 0;
  std::uint32_t position = 0;
  std::uint32_t owner = 0;
};

/// Lists those of these rows that settle() has changed, in any order, and counts them.
void list_changes(const Gpu& gpu, const PointsView& points, const std::uint32_t* rows,
                  std::size_t count, Change* changes, Status* status);

/// Lists the conflicts of a job whose picks are a batch, and whose rows are its candidates from
/// `first` on. Status::count is their number, even if it passes `room`.
void list_conflicts(const Gpu& gpu, const PointsView& points, const ScreenJob& job, unsigned first,
                    Conflict* conflicts, std::size_t room);

}  // namespace divgroup::gpu
