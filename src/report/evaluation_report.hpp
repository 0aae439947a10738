#pragma once

#include <cstddef>

#include "divgroup/evaluate.hpp"

namespace divgroup {

/// What `eval` prints. `sets` is how many different sets of groups the words have, and `counted` is
/// null if each word counts 1.
Report report_of(const Grouping& grouping, std::size_t sets, const Evaluation& result,
                 const Vocabulary* counted, const Vectors* vectors);

}  // namespace divgroup
