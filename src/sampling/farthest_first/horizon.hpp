#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "backend/standings.hpp"

namespace divgroup {

/// The rows that stand ahead of `horizon`, by position.
std::vector<std::uint32_t> rows_ahead_of(const Standings& standings, Standing horizon,
                                         ThreadTeam& team);

/// A standing with about `rows` rows ahead of it, judged from a sample.
Standing estimate_horizon(const Standings& standings, std::size_t rows);

}  // namespace divgroup
