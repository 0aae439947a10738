#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backend/order_engine.hpp"

// A round's candidates, and the plain algorithm among them.
namespace divgroup {

struct Round {
  Candidates candidates;
  std::vector<Conflict> conflicts;
};

/// A candidate as it stands when it is picked.
struct Turn {
  Standing standing;
  std::uint32_t owner = kNone;  ///< The rank of its nearest pick before this round.
  std::uint32_t after = kNone;  ///< The turn of its nearest pick, if that is in this round.
};

/// The candidates that the plain algorithm picks, in its order, while they beat the cutoff.
std::vector<Turn> resolve_round(const Round& round, const Ranking& ranking);

}  // namespace divgroup
