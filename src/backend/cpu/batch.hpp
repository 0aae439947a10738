#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "backend/cpu/packed_codes.hpp"
#include "support/thread_team.hpp"

// A round's candidates, and the plain algorithm among them.
namespace divgroup::cpu {

/// A row's place in the race for the next pick: the lowest wins.
struct Standing {
  std::int64_t nearest = std::numeric_limits<std::int64_t>::max();
  std::uint32_t position = kNone;
  std::uint32_t slot = 0;

  auto operator<=>(const Standing&) const = default;
};

struct Batch {
  std::vector<Standing> candidates;  ///< Rising.
  Standing cutoff;                   ///< No row outside the batch stands lower, now or later.
};

/// The rows farthest from the picks: at least one and at most `size`, usually that many.
Batch choose_batch(const Panels& live, std::size_t size, ThreadTeam& team);

/// Picking one candidate would bring another nearer to the picks. Both are indices in the batch.
struct Conflict {
  std::uint32_t picked = 0;
  std::uint32_t other = 0;
  std::int64_t similarity = 0;
};

/// The candidates that the plain algorithm picks, in its order, while they beat the cutoff.
std::vector<std::uint32_t> resolve_batch(const Batch& batch, std::span<const Conflict> conflicts);

}  // namespace divgroup::cpu
