#include "divgroup/scores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/check_scores.hpp"
#include "divgroup/error.hpp"
#include "support/options.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

void check_one_score_a_word(const Scores& scores) {
  const std::vector<std::uint32_t> first = scores.words.find_all(scores.words);
  for (std::size_t at = 0; at < first.size(); ++at) {
    if (first[at] == at || scores.values[first[at]] == scores.values[at]) continue;
    throw InputError(fmt::format("{} has two scores for {}; keep one, or give the scores by row",
                                 option::kScores.name(), excerpt(scores.words[at])));
  }
}

std::vector<double> join_scores(const WordList& row_words, const Scores& scores) {
  // A table's index only numbers its rows.
  if (scores.words == row_words ||
      (!are_token_ids(row_words) && scores.words == WordList::numerals(row_words.size()))) {
    return scores.values;
  }
  check_one_score_a_word(scores);
  const std::vector<std::uint32_t> found = scores.words.find_all(row_words);
  std::vector<double> joined;
  joined.reserve(found.size());
  for (const std::uint32_t at : found) {
    if (at == kNoWord) break;
    joined.push_back(scores.values[at]);
  }
  if (joined.size() == found.size()) return joined;
  const std::string remedy =
      row_words.is_numerals() && !are_token_ids(scores.words)
          ? "name the matrix's rows with " +
                in_terms("WordVectors::words", "--words FILE", "`divgroup.Vectors(matrix, words)`")
          : "give a score for each";
  throw InputError(fmt::format(
      "{} has no score for {} of the {} rows, such as {}, and its first word is {}; {}, or give "
      "the numbers alone, in the order of the rows",
      option::kScores.name(), std::ranges::count(found, kNoWord), found.size(),
      excerpt(row_words[joined.size()]), excerpt(scores.words[0]), remedy));
}

}  // namespace

void check_scores(std::span<const double> scores, std::size_t rows) {
  if (scores.size() != rows) {
    throw InputError(fmt::format(
        "{} has {} numbers, but there are {} rows; give one for each{}", option::kScores.name(),
        scores.size(), rows,
        scores.size() == rows + 1 && scores[0] == 0 ? ", without pandas' header of 0" : ""));
  }
  const auto bad = std::ranges::find_if(scores, [](double score) { return !std::isfinite(score); });
  if (bad == scores.end()) return;
  throw InputError(fmt::format("{} has {} for row {} (counting from 0); give a finite number",
                               option::kScores.name(), *bad, bad - scores.begin()));
}

void check_diversity(std::optional<double> diversity, bool has_scores) {
  if (!diversity) return;
  if (!has_scores) {
    throw OptionError(fmt::format("{} weighs distance against {}; give both, or neither",
                                  option::kDiversity.name(), option::kScores.name()));
  }
  if (*diversity >= 0 && *diversity <= 1) return;
  throw OptionError(
      fmt::format("{} is {}; it must be from 0, for scores alone, to 1, for distance alone",
                  option::kDiversity.name(), *diversity));
}

std::vector<double> scores_for(const WordList* row_words, std::size_t rows, const Scores& scores) {
  if (!scores.words.empty() && scores.words.size() != scores.values.size()) {
    throw InputError(fmt::format("{} has {} words but {} numbers", option::kScores.name(),
                                 scores.words.size(), scores.values.size()));
  }
  std::vector<double> by_row = scores.words.empty() ? scores.values
                               : row_words != nullptr
                                   ? join_scores(*row_words, scores)
                                   : join_scores(WordList::numerals(rows), scores);
  check_scores(by_row, rows);
  return by_row;
}

}  // namespace divgroup
