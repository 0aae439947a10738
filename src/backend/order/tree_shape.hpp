#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/thread_team.hpp"

namespace divgroup {

class Multiplier;

/// A run of rows.
struct Part {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
};

/// Rows in an order that keeps near ones together. Each kPanel of them are a *leaf*.
struct TreeShape {
  std::vector<std::uint32_t> rows;

  /// Runs of at most kPanel leaves. They cover the rows, in order.
  std::vector<Part> branches;
};

/// Cuts the rows in two across the direction in which they spread, again and again, down to leaves.
/// A branch has at most `branch_rows` rows, or one leaf.
TreeShape shape_tree(std::vector<std::uint32_t> rows, std::size_t branch_rows,
                     Multiplier& multiplier, ThreadTeam& team);

}  // namespace divgroup
