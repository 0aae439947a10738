#pragma once

#include "divgroup/evaluate.hpp"
#include "metrics/bigram_model.hpp"
#include "metrics/text_reader.hpp"

namespace divgroup {

/// The model's words are the grouping's, and one more for all that it lacks. Throws InputError if a
/// source of the text is empty, or if no token is known.
Recovery measure_recovery(const Grouping& grouping, const BigramModel& model, TextReader& held_out,
                          const Execution& execution);

}  // namespace divgroup
