#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"
#include "divgroup/vectors.hpp"

// Grouping by cosine distance: Algorithm 3 of the paper.
namespace divgroup {

struct OrderOptions {
  /// The row to pick first, which must have a vector. Without one, the seed chooses.
  std::optional<std::size_t> first = {};
  std::size_t limit = std::numeric_limits<std::size_t>::max();  ///< Stop after this many picks.
  std::uint64_t seed = 0;
};

/// Row indices, each the row farthest from its nearest earlier pick; the lowest wins a tie. Rows
/// without a vector come last, in their own order. Time is O(rows * limit * dimensions).
DIVGROUP_API std::vector<std::uint32_t> farthest_first(const Vectors& vectors,
                                                       const OrderOptions& options = {},
                                                       const Execution& execution = {});

struct DistanceOptions {
  std::size_t groups = 0;  ///< This many groups, as equal in size as possible.

  /// Or the size of each group: at least 1, and adding up to the number of rows.
  std::span<const std::uint32_t> sizes = {};

  std::uint64_t seed = 0;  ///< Chooses the first word.
};

/// Cuts the farthest-first order into consecutive runs, and returns the group of each row.
DIVGROUP_API std::vector<std::uint32_t> group_by_distance(const Vectors& vectors,
                                                          const DistanceOptions& options,
                                                          const Execution& execution = {});

}  // namespace divgroup
