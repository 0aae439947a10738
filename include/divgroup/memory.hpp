#pragma once

#include <cstdint>
#include <string_view>

#include "divgroup/export.hpp"

namespace divgroup {

/// Throws a std::bad_alloc, whose what() gives both sizes, if this process cannot get `bytes` more:
/// by the system's memory and swap, its cgroups' limits, or its own. Small sizes pass
/// unchecked. `purpose` is what needs them, as in "a copy of the matrix". `remedy` is a way to need
/// less, as in "use fewer rows".
DIVGROUP_API void check_memory(std::uint64_t bytes, std::string_view purpose,
                               std::string_view remedy = {});

}  // namespace divgroup
