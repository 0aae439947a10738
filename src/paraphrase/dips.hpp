#pragma once

#include <cstddef>
#include <span>

#include "divgroup/select.hpp"
#include "paraphrase/problem.hpp"

namespace divgroup::selection {

/// `fidelity` is Similarity::to_source(), and k is from 1 to the number of candidates.
Selection select_by_dips(const Problem& problem, std::span<const double> fidelity, std::size_t k,
                         const DipsOptions& options, const Execution& execution);

}  // namespace divgroup::selection
