#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace divgroup {

/// Throws InputError unless there is one finite score for each row.
void check_scores(std::span<const double> scores, std::size_t rows);

/// Throws OptionError for a diversity that has no scores to weigh against, or is outside 0 to 1.
void check_diversity(std::optional<double> diversity, bool has_scores);

}  // namespace divgroup
