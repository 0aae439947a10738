#pragma once

#include <span>

#include "divgroup/vocabulary.hpp"
#include "support/thread_team.hpp"

namespace divgroup {

/// merge() without the neighbours.
Vocabulary merge_counts(std::span<const Vocabulary> parts, ThreadTeam& team);

}  // namespace divgroup
