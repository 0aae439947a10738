#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "divgroup/diverse.hpp"

namespace divgroup {

/// The diverse method's passes on a complete grouping. A word stays where `fixed`, unless that is
/// empty, has a group for it.
std::vector<std::uint32_t> improve_diversity(std::span<const std::uint64_t> counts,
                                             const Vectors& vectors,
                                             std::vector<std::uint32_t> group_of,
                                             const DiverseOptions& options,
                                             const Execution& execution,
                                             std::span<const std::uint32_t> fixed = {});

}  // namespace divgroup
