#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "backend/backend.hpp"
#include "support/host_device.hpp"
#include "support/large_vector.hpp"
#include "support/thread_team.hpp"

// How near each row is to being the next pick.
namespace divgroup {

struct Standing {
  Gap gap = kNoGap;
  std::uint32_t position = 0;

  bool operator==(const Standing&) const = default;
};

/// The greater gap wins, then the lower position. So nothing is ahead of {gap, 0} on a tie.
DIVGROUP_HOST_DEVICE inline bool ahead(const Standing& a, const Standing& b) {
  return a.gap > b.gap || (a.gap == b.gap && a.position < b.position);
}

/// Whether a pick is nearer than the one that a row has. The earlier wins a tie.
DIVGROUP_HOST_DEVICE inline bool nearer(Gap gap, std::uint32_t rank, Gap old_gap,
                                        std::uint32_t old_rank) {
  return gap < old_gap || (gap == old_gap && rank < old_rank);
}

/// A point that is picked. Its *rank* is the number of picks before it.
struct Pick {
  std::uint32_t position = 0;
  std::uint32_t rank = 0;
};

/// What is known of each point. Gaps only fall, so that of a row which has not met the latest picks
/// is an upper bound. Different threads may write different positions.
struct Standings {
  explicit Standings(std::size_t points)
      : gaps(points, kFarthest), owners(points, kNone), seen(points, 0) {}

  [[nodiscard]] Standing of(std::uint32_t position) const { return {gaps[position], position}; }

  /// Returns whether this is now the point's nearest pick. They may come in any order.
  bool offer(std::uint32_t position, Gap gap, std::uint32_t rank) {
    if (!nearer(gap, rank, gaps[position], owners[position])) return false;
    gaps[position] = gap;
    owners[position] = rank;
    return true;
  }

  LargeVector<Gap> gaps;              ///< To the nearest pick; kNoGap once picked, or for a copy.
  LargeVector<std::uint32_t> owners;  ///< That pick's rank.
  LargeVector<std::uint32_t> seen;    ///< How much of the Multiplier's list of picks it has met.
};

}  // namespace divgroup
