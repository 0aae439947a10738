#pragma once

#include <cstddef>
#include <vector>

#include "divgroup/export.hpp"
#include "divgroup/words.hpp"

namespace divgroup {

/// How good each row, or each word, is. More is better.
struct Scores {
  std::vector<double> values;
  WordList words = {};  ///< One for each value, or none if the values go by row.
};

/// A finite score for each of so many rows, or else an InputError. Scores with words are joined to
/// `row_words`, or to the rows' numbers if that is null, and those of other words are ignored.
DIVGROUP_API std::vector<double> scores_for(const WordList* row_words, std::size_t rows,
                                            const Scores& scores);

}  // namespace divgroup
