#pragma once

#include <cstddef>

#include "divgroup/execution.hpp"
#include "divgroup/words.hpp"

// Which row of a matrix belongs to which word. join_vectors() then makes the join.
namespace divgroup {

/// The words of a matrix that has none. Its rows go by id if `words` are token ids, whatever their
/// order, and otherwise follow `words`. Throws InputError if neither fits, or if it is unclear.
WordList name_rows(const WordList& words, std::size_t rows);

/// The words that name some row, once each and in their order. An empty word names none.
WordList distinct_names(const WordList& row_words);

/// Tells Execution::on_note how many of `words` name several rows, if any do.
void note_repeated_words(const WordList& words, const WordList& row_words,
                         const Execution& execution);

}  // namespace divgroup
