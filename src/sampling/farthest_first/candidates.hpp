#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sampling/farthest_first/ranking.hpp"

// A round's candidates, and the plain algorithm among them.
namespace divgroup {

struct Batch {
  std::vector<Standing> candidates;  ///< By falling gap. They have met every pick.
  Place cutoff;                      ///< No row outside the batch is ahead of it, now or later.
};

/// A candidate as it stands when it is picked.
struct Turn {
  Standing standing;
  std::uint32_t after = kNone;  ///< The turn of its nearest pick, if that is in this round.
};

/// The candidates that the plain algorithm picks, in its order, while they beat the cutoff.
std::vector<Turn> resolve_batch(const Batch& batch, std::span<const Conflict> conflicts,
                                const Ranking& ranking);

}  // namespace divgroup
