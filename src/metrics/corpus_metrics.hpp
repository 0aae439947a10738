#pragma once

#include <vector>

#include "data/text_stream.hpp"
#include "divgroup/evaluate.hpp"
#include "metrics/group_sets.hpp"

namespace divgroup {

struct TextMeasures {
  CorpusEvaluation corpus;
  std::vector<SourceBalance> sources;  ///< Those that have words.

  /// If they were asked for. Their words are the grouping's, and one more for all that it lacks.
  std::vector<NeighbourPair> pairs;
};

/// All that one pass over a text gives.
TextMeasures evaluate_text(const Grouping& grouping, const GroupSets& sets, const TextStream& text,
                           bool counts_pairs, const Execution& execution);

}  // namespace divgroup
