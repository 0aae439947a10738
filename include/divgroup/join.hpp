#pragma once

#include <cstddef>

#include "divgroup/export.hpp"
#include "divgroup/words.hpp"

// Which row of a matrix belongs to which word. join_vectors() then makes the join.
namespace divgroup {

/// Whether at least half of the words are decimal numbers, as in a corpus of token ids.
DIVGROUP_API bool are_token_ids(const WordList& words);

/// The words of a matrix that has none. Its rows go by id if `words` are token ids, whatever their
/// order, and otherwise follow `words`. Throws InputError if neither fits, or if it is unclear.
DIVGROUP_API WordList name_rows(const WordList& words, std::size_t rows);

/// The words that name some row, once each and in their order. An empty word names none.
DIVGROUP_API WordList distinct_names(const WordList& row_words);

}  // namespace divgroup
