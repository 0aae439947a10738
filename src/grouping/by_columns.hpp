#pragma once

#include "grouping/methods.hpp"

namespace divgroup {

/// Raises the conditional entropy of the table, which stands for the task's own or for its counts.
GroupResult group_by_columns(const MethodTask& task, const CountTable& table);

/// The groups of `words`, in turn, where the input's other words stay in the groups that `fixed`
/// gives them. There, kNoGroup may stand in any place.
std::vector<std::uint32_t> place_among_fixed(const GroupInput& input, const GroupOptions& options,
                                             std::span<const std::uint32_t> words,
                                             std::span<const std::uint32_t> fixed,
                                             std::size_t groups, const Execution& execution);

}  // namespace divgroup
