#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backend/order/standings.hpp"

// A round's candidates, and the plain algorithm among them.
namespace divgroup {

struct Batch {
  std::vector<Standing> candidates;  ///< The foremost first. They have met every pick.
  Standing cutoff;                   ///< No row outside the batch is ahead of it, now or later.
};

/// Two candidates of which one, if it is picked, may bring the other nearer to the picks.
struct Conflict {
  std::uint32_t first = 0;  ///< Both are indices in the batch.
  std::uint32_t second = 0;
  Gap gap = 0;
};

/// A candidate as it stands when it is picked.
struct Turn {
  Standing standing;
  std::uint32_t after = kNone;  ///< The turn of its nearest pick, if that is in this round.
};

/// The candidates that the plain algorithm picks, in its order, while they beat the cutoff.
std::vector<Turn> resolve_batch(const Batch& batch, std::span<const Conflict> conflicts);

}  // namespace divgroup
