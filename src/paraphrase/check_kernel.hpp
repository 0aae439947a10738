#pragma once

#include <cstddef>
#include <span>

#include "divgroup/execution.hpp"

namespace divgroup::selection {

/// Throws InputError unless the kernel is finite, symmetric and positive semidefinite, as far as
/// numbers with that epsilon can be.
void check_kernel(std::span<const double> kernel, std::size_t size, double epsilon,
                  const Execution& execution);

}  // namespace divgroup::selection
