#pragma once

#include <utility>

#include "data/join.hpp"
#include "divgroup/commands.hpp"
#include "divgroup/error.hpp"
#include "support/options.hpp"

// An input as the commands use it, whether it came from a file or from memory.
namespace divgroup::commands {

inline bool has_count_files(const Inputs& inputs) {
  return !inputs.corpora.empty() || !inputs.counts.empty();
}

/// The loaded grouping, or else the file's, which goes into `read`.
inline const Grouping& grouping_in(const Inputs& inputs, Grouping& read,
                                   const Execution& execution) {
  if (inputs.loaded.grouping != nullptr) return *inputs.loaded.grouping;
  return read = read_grouping(inputs.grouping, inputs.grouping_options, execution);
}

/// `words` is null for rows that have only numbers.
inline std::uint32_t row_of(const Token& token, const WordList* words, const Option& option) {
  const auto* word = std::get_if<std::string>(&token);
  if (word == nullptr) return std::get<std::uint32_t>(token);
  if (words != nullptr) return words->index_of(*word, option.name());
  throw InputError(option.name() + " is a word, but there are no words here; give its id");
}

/// The loaded scores, or else the file's, if there are any. scores_for() joins them to the rows.
inline std::optional<Scores> scores_in(const Inputs& inputs, const Execution& execution) {
  if (inputs.loaded.scores != nullptr) return *inputs.loaded.scores;
  if (inputs.scores.empty()) return std::nullopt;
  return read_scores(inputs.scores, inputs.scores_options, execution);
}

struct InputVectors {
  InputVectors(const Inputs& inputs, const Execution& execution)
      : rows(inputs.loaded.vectors), words(inputs.loaded.row_words) {
    if (rows != nullptr || inputs.vectors.empty()) return;
    std::vector shards = {inputs.vectors};
    shards.insert(shards.end(), inputs.more_vectors.begin(), inputs.more_vectors.end());
    VectorsFileOptions options = inputs.vectors_options;
    options.in_place = true;
    own = read_vectors(shards, options, execution);
    rows = &own.vectors;
    words = &own.words;
  }
  InputVectors(const InputVectors&) = delete;
  InputVectors& operator=(const InputVectors&) = delete;

  /// Gives a bare matrix the words to join by.
  void name_after(const WordList& wanted) {
    if (rows == nullptr || words != nullptr) return;
    own.words = name_rows(wanted, rows->size());
    words = &own.words;
  }

  /// Leaves a row for each of these words, and frees the rest of what was read.
  void join(const WordList& wanted, const Execution& execution) {
    if (rows == nullptr) return;
    name_after(wanted);
    if (std::optional<Vectors> joined = join_vectors(wanted, *words, *rows, execution)) {
      own.vectors = std::move(*joined);
      rows = &own.vectors;
    }
    std::exchange(own.words, {});
    words = &wanted;
  }

  const Vectors* rows;    ///< Null without vectors.
  const WordList* words;  ///< Null for a bare matrix.
  WordVectors own;
};

}  // namespace divgroup::commands
