#pragma once

#include "divgroup/vocabulary.hpp"
#include "io/corpus/corpus_reader.hpp"

namespace divgroup {

/// count_words() and count_neighbours() of all that a reader gives.
Vocabulary count_words_in(CorpusReader& reader, const Execution& execution);
Vocabulary count_neighbours_in(CorpusReader& reader, const Execution& execution);

/// The reference for both.
Vocabulary count_plainly(CorpusReader& reader, bool neighbours, const Execution& execution);

}  // namespace divgroup
