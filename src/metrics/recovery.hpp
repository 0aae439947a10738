#pragma once

#include "data/text_stream.hpp"
#include "divgroup/evaluate.hpp"
#include "metrics/bigram_model.hpp"

namespace divgroup {

/// The model's words are the grouping's, and one more for all that it lacks. Throws InputError if a
/// source of the text is empty, or if no token is known.
Recovery measure_recovery(const Grouping& grouping, const BigramModel& model,
                          const TextStream& held_out, const Execution& execution);

}  // namespace divgroup
