#include <fmt/format.h>

#include "commands/picked_from.hpp"
#include "data/check_scores.hpp"
#include "support/text.hpp"

namespace divgroup::commands {
namespace {

std::vector<std::uint32_t> start_rows(std::span<const Token> start, const WordList* words) {
  WordList listed;
  for (const Token& token : start) {
    if (const auto* word = std::get_if<std::string>(&token)) listed.push_back(*word);
  }
  std::vector<std::uint32_t> found(listed.size(), kNoWord);
  if (words != nullptr) {
    const std::vector<std::uint32_t> first_listed = listed.find_all(listed);
    const std::vector<std::uint32_t> place_of = listed.find_all(*words);
    for (std::uint32_t row = 0; row < place_of.size(); ++row) {
      if (place_of[row] == kNoWord) continue;
      std::uint32_t& one = found[place_of[row]];
      one = one == kNoWord ? row : words->index_of((*words)[row], option::kStart.name());  // throws
    }
    for (std::size_t at = 0; at < found.size(); ++at) found[at] = found[first_listed[at]];
  }
  std::vector<std::uint32_t> rows;
  auto next = found.begin();
  for (const Token& token : start) {
    const auto* word = std::get_if<std::string>(&token);
    rows.push_back(word != nullptr ? *next++ : std::get<std::uint32_t>(token));
    if (word == nullptr || rows.back() != kNoWord) continue;
    throw InputError(fmt::format(
        "{} has the word {}, {}{}", option::kStart.name(), excerpt(*word),
        words != nullptr ? fmt::format("which is not among the {} words", words->size())
                         : "but there are no words here; give row numbers",
        start.size() == 1 ? in_terms("", "", ". To read a file, pass a pathlib.Path") : ""));
  }
  return rows;
}

}  // namespace

Ordered order(const Inputs& inputs, const OrderRequest& request, const Execution& execution) {
  check_diversity(request.options.diversity, !inputs.scores.empty() ||
                                                 inputs.loaded.scores != nullptr ||
                                                 !request.options.scores.empty());
  if (request.coverage) PickedFrom::check_coverage(inputs);
  const std::optional<Scores> scores = scores_in(inputs, execution);
  PickedFrom matrix("order", inputs, request.options.metric, execution);
  InputVectors& vectors = matrix.vectors;
  const std::size_t rows = matrix.rows();

  OrderOptions options = request.options;
  if (scores) options.scores = scores_for(vectors.words, rows, *scores);
  if (!request.start.empty()) options.start = start_rows(request.start, vectors.words);
  if (!request.start_file.empty()) {
    options.start = vectors.words != nullptr
                        ? read_order(request.start_file, *vectors.words, execution)
                        : read_order(request.start_file, WordList::numerals(rows), execution);
  }
  if (request.first) options.first = row_of(*request.first, vectors.words, option::kFirst);
  Coreset found = matrix.coreset(options);

  Report report;
  report.lines = {{"words ordered", Report::share(found.picks.size(), rows)},
                  {"dimensions", Report::number(matrix.dimensions())}};
  if (const std::size_t missing = matrix.missing(); missing > 0) {
    const char* fate = options.radius ? ", which are left out" : ", which come last";
    report.lines.push_back({"without vectors", Report::number(missing) + fate});
  }
  std::optional<Coverage> coverage;
  if (request.coverage) {
    CoverageOptions how = {options.metric, options.seed};
    if (options.start) how.start = *options.start;
    coverage = matrix.coverage(found.picks, how, report);
  }
  return {std::move(vectors.own.words), std::move(found), std::move(report), std::move(coverage)};
}

}  // namespace divgroup::commands
