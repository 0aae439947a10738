#pragma once

#include "paraphrase/problem.hpp"

namespace divgroup::selection {

/// R: for each pair of candidates, 1 - (Levenshtein distance in tokens) / (sum of their lengths).
Table edit_closeness(const Problem& problem, const Execution& execution = {});

}  // namespace divgroup::selection
