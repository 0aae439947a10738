#include "data/join.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "divgroup/error.hpp"
#include "divgroup/vectors.hpp"
#include "support/options.hpp"
#include "support/progress.hpp"

namespace divgroup {
namespace {

/// What the decimal numbers among some words are like.
struct NumberWords {
  std::size_t count = 0;
  std::uint64_t largest = 0;
  bool rise = true;

  explicit NumberWords(const WordList& words) {
    for (std::size_t at = 0; at < words.size(); ++at) {
      const std::string_view word = words[at];
      std::uint64_t id = std::numeric_limits<std::uint64_t>::max();  // stays if it overflows
      const char* const begin = word.data();
      const char* const end = begin + word.size();
      if (word.empty() || std::from_chars(begin, end, id).ptr != end) continue;
      rise = rise && (count == 0 || id > largest);
      largest = std::max(largest, id);
      ++count;
    }
  }
};

InputError rows_by_id_or_in_order(std::size_t rows) {
  return InputError{fmt::format(
      "the words are token ids, and the matrix has as many rows, {}, but not a row for each id; "
      "say which word each row belongs to with {}",
      rows,
      in_terms("WordVectors::words", "--words FILE",
               "`divgroup.Vectors(matrix, words)`, where words are those of the counts or the "
               "grouping if the rows follow them, or `map(str, range(len(matrix)))` if row i "
               "belongs to id i"))};
}

/// A join to rows that were only numbered would give the word "7" row 7, and most words nothing.
void check_join(const WordList& words, const WordList& table_words) {
  if (!table_words.is_numerals() || words.empty()) return;
  if (!are_token_ids(words)) {
    throw InputError(
        "the matrix's rows have only their numbers for words, and most of these words are not "
        "token ids; name its rows with " +
        option::kWords.name() + in_terms("", " FILE", ""));
  }
  if (words.size() == table_words.size() && NumberWords(words).largest >= words.size()) {
    throw InputError(fmt::format(
        "the matrix has as many rows as there are token ids, {}, but some ids are past its last "
        "row, so its rows may not go by id; name its rows with {}{}",
        words.size(), option::kWords.name(), in_terms("", " FILE", "")));
  }
}

}  // namespace

bool are_token_ids(const WordList& words) {
  return words.is_numerals() || (!words.empty() && 2 * NumberWords(words).count >= words.size());
}

WordList name_rows(const WordList& words, std::size_t rows) {
  if (words.is_numerals() || !are_token_ids(words)) {
    if (rows == words.size()) return words;
    throw InputError(
        fmt::format("{} tokens but {} vectors; give a row for each", words.size(), rows));
  }
  const NumberWords ids(words);
  const bool all_are_ids = ids.count == words.size();
  if (ids.largest < rows && (all_are_ids || rows != words.size())) return WordList::numerals(rows);
  if (rows != words.size()) {
    throw InputError(fmt::format("token id {} is past the {} vectors; give a row for each id",
                                 ids.largest, rows));
  }
  if (all_are_ids && ids.rise) return words;  // the order of the ids is that of the words
  throw rows_by_id_or_in_order(rows);
}

WordList distinct_names(const WordList& row_words) {
  if (row_words.is_numerals()) return row_words;
  const std::vector<std::uint32_t> first_row = row_words.find_all(row_words);
  WordList names;
  for (std::size_t row = 0; row < row_words.size(); ++row) {
    if (first_row[row] == row && !row_words[row].empty()) names.push_back(row_words[row]);
  }
  return names;
}

void note_repeated_words(const WordList& words, const WordList& row_words,
                         const Execution& execution) {
  if (!execution.on_note || row_words.is_numerals()) return;
  std::vector<std::uint32_t> rows_named(words.size());
  std::size_t repeated = 0;
  for (const std::uint32_t word : words.find_all(row_words)) {
    if (word != kNoWord && ++rows_named[word] == 2 && !words[word].empty()) ++repeated;
  }
  if (repeated == 0) return;
  note(execution, "repeated words", fmt::format("{}, each with its first vector", repeated));
}

Vectors vectors_for(const WordList& words, const WordVectors& table) {
  check_join(words, table.words);
  return table.vectors.select(table.words.find_all(words));
}

std::optional<Vectors> join_vectors(const WordList& words, const WordList& row_words,
                                    const Vectors& vectors, const Execution& execution) {
  check_join(words, row_words);
  std::optional<Vectors> joined;
  if (words != row_words) {
    joined = vectors.select(row_words.find_all(words), execution);
    note_repeated_words(words, row_words, execution);
  }
  if (!words.empty() && (joined ? *joined : vectors).count_missing() == words.size()) {
    throw InputError(fmt::format(
        "{} has a vector for none of the {} words; check that both have the same tokens and case{}",
        in_terms("the table", option::kVectors.flag, "vectors="), words.size(),
        words.is_numerals() ? ". Token ids need a matrix with a row for each" : ""));
  }
  return joined;
}

}  // namespace divgroup
