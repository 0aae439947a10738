#pragma once

#include "divgroup/group.hpp"

namespace divgroup {

/// The groups of every word under GroupOptions::freeze. `options.groups` must be set, and the start
/// and the pins checked.
std::vector<std::uint32_t> grow_frozen(const GroupInput& input, const GroupOptions& options,
                                       const Execution& execution);

}  // namespace divgroup
