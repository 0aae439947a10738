#include <fmt/format.h>

#include "divgroup/error.hpp"
#include "divgroup/vectors.hpp"
#include "support/options.hpp"

namespace divgroup {

void check_join(const WordList& words, const WordList& table_words) {
  if (!table_words.is_numerals()) return;
  std::size_t numbers = 0;
  for (std::size_t word = 0; word < words.size(); ++word) {
    numbers += words[word].find_first_not_of("0123456789") == std::string_view::npos ? 1 : 0;
  }
  if (2 * numbers < words.size()) {
    throw InputError(
        "the matrix's rows have only their numbers for words, and most of these words are not "
        "token ids; name its rows with " +
        option::kWords.name() + in_terms("", " FILE", ""));
  }
}

Vectors vectors_for(const WordList& words, const WordVectors& table) {
  check_join(words, table.words);
  return table.vectors.select(table.words.find_all(words));
}

std::optional<Vectors> join_vectors(const WordList& words, const WordList& row_words,
                                    const Vectors& vectors, const Execution& execution) {
  check_join(words, row_words);
  std::optional<Vectors> joined;
  if (words != row_words) joined = vectors.select(row_words.find_all(words), execution);
  if (!words.empty() && (joined ? *joined : vectors).count_missing() == words.size()) {
    throw InputError(fmt::format(
        "{} has a vector for none of the {} words; check that both have the same tokens and case{}",
        in_terms("the table", option::kVectors.flag, "vectors="), words.size(),
        words.is_numerals() ? ". Token ids need a matrix with a row for each" : ""));
  }
  return joined;
}

}  // namespace divgroup
