#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "divgroup/evaluate.hpp"

namespace divgroup {

/// `counts` belong to `words`, which are the grouping's, or past its last for an unknown word.
SourceBalance balance_of_source(std::string name, const Grouping& grouping,
                                std::span<const std::uint32_t> words,
                                std::span<const std::uint64_t> counts);

}  // namespace divgroup
