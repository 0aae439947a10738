#pragma once

#include <functional>

#include "divgroup/group.hpp"

namespace divgroup {

/// Throws InputError unless they are different words.
void check_pins(std::size_t words, std::span<const std::uint32_t> pinned);

/// Gives the pinned words the first groups, and has `group_rest` split the others among the rest.
GroupResult group_around_pins(
    const GroupInput& input, const GroupOptions& options,
    const std::function<GroupResult(const GroupInput&, const GroupOptions&)>& group_rest);

}  // namespace divgroup
