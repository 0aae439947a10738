#pragma once

#include <cstdint>

#include "backend/backend.hpp"
#include "support/host_device.hpp"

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

/// From the gaps between two points, and from each to itself. Under both metrics,
/// |a - b|^2 = gap(a, b) - (gap(a, a) + gap(b, b)) / 2.
DIVGROUP_HOST_DEVICE inline bool are_equal(Gap between, Gap of_one, Gap of_other) {
  return between == of_one && between == of_other;
}

/// A point that is picked. Its *rank* is the number of picks before it.
struct Pick {
  std::uint32_t position = 0;
  std::uint32_t rank = 0;
};

}  // namespace divgroup
