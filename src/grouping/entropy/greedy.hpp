#pragma once

#include <cstddef>

#include "grouping/entropy/assignment.hpp"

namespace divgroup {

/// Adds the words heaviest first, each to the lightest group, and the lowest among equals. While
/// shares stay under 1/e this is Algorithm 4's steepest ascent. Words of count 0 stay unassigned.
Assignment greedy_pass(const Counts& counts, std::size_t groups);

/// The same, into groups that have these loads already.
Assignment greedy_pass(const Counts& counts, std::vector<std::uint64_t> start);

}  // namespace divgroup
