#pragma once

#include <cstddef>
#include <span>

#include "divgroup/select.hpp"
#include "paraphrase/problem.hpp"
#include "support/random.hpp"

namespace divgroup::selection {

/// K, which is symmetric but may be indefinite.
Table dpp_kernel(const Table& similarity, std::span<const double> fidelity);

/// Makes the kernel positive definite, with 1 as its largest eigenvalue. Then it draws k rows with
/// a probability in proportion to their determinant or, if `random` is null, picks them greedily.
Selection select_by_dpp(const Table& kernel, std::size_t k, Random* random,
                        const Execution& execution);

}  // namespace divgroup::selection
