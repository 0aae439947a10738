#pragma once

#include <cstddef>
#include <span>

namespace divgroup {

/// Throws InputError unless there is one finite score for each row.
void check_scores(std::span<const double> scores, std::size_t rows);

}  // namespace divgroup
