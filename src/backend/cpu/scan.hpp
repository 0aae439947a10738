#pragma once

#include <vector>

#include "backend/backend.hpp"
#include "support/thread_team.hpp"

namespace divgroup::cpu {

/// Backend::scan in about O(words + groups): concavity rules out nearly all pairs unseen. A pair is
/// skipped only if it loses by more than rounding could hide, so the result is the reference's.
std::vector<Nomination> scan(const ScanInput& input, ThreadTeam& team, const Tick& tick);

}  // namespace divgroup::cpu
