#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "backend/order_engine.hpp"
#include "support/thread_team.hpp"

namespace divgroup {

/// Cuts the rows in two across the direction in which they spread, again and again, down to leaves.
/// A branch has at most `branch_rows` rows, or one leaf.
TreeShape shape_tree(std::vector<std::uint32_t> rows, std::size_t branch_rows, OrderEngine& engine,
                     ThreadTeam& team);

}  // namespace divgroup
