#pragma once

#include "divgroup/evaluate.hpp"

namespace divgroup {

/// evaluate_corpus() of the files and then the lines, if there are any.
CorpusEvaluation evaluate_text(const Grouping& grouping,
                               const std::vector<std::filesystem::path>& corpora,
                               const LineSource& lines, const Execution& execution);

}  // namespace divgroup
