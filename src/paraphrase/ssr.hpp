#pragma once

#include <cstddef>

#include "divgroup/select.hpp"
#include "paraphrase/problem.hpp"

namespace divgroup::selection {

/// Picks k rows so that the sum of each column's least entry among them is low: no swap lowers it.
Selection select_by_ssr(const Table& dissimilarity, std::size_t k, const Execution& execution = {});

}  // namespace divgroup::selection
