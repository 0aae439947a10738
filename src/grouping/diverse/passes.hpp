#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "divgroup/diverse.hpp"
#include "grouping/diverse/improve.hpp"
#include "grouping/diverse/vacancies.hpp"

namespace divgroup {

/// improve_diversity(), on back ends of the caller's choice.
Diversified diversify(std::span<const std::uint64_t> counts, const Vectors& vectors,
                      std::vector<std::uint32_t> group_of, const DiverseOptions& options,
                      Backends backends, const Execution& execution,
                      std::span<const std::uint32_t> fixed = {});

}  // namespace divgroup
