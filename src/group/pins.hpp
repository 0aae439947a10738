#pragma once

#include <functional>

#include "divgroup/group.hpp"

namespace divgroup {

/// Gives the pinned words the first groups, and has `group_rest` split the others among the rest.
GroupResult group_around_pins(
    const GroupInput& input, const GroupOptions& options,
    const std::function<GroupResult(const GroupInput&, const GroupOptions&)>& group_rest);

}  // namespace divgroup
