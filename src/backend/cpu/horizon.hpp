#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/ranking.hpp"
#include "support/thread_team.hpp"

namespace divgroup::cpu {

/// The rows that stand ahead of `horizon`, by position.
std::vector<std::uint32_t> rows_ahead_of(std::span<const Priority> priorities, Place horizon,
                                         ThreadTeam& team);

/// A place with about `rows` rows ahead of it, judged from a sample.
Place estimate_horizon(std::span<const Priority> priorities, std::size_t rows);

}  // namespace divgroup::cpu
