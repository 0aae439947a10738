#include "divgroup/evaluate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "divgroup/names.hpp"
#include "metrics/corpus_metrics.hpp"
#include "report/figures.hpp"

namespace divgroup {
namespace {

template <class Number>
void add_spread(Report& report, const std::string& key, const std::string& label,
                std::vector<Number> values) {
  std::ranges::sort(values);
  const std::uint64_t least = values.front();
  const std::uint64_t median = values[(values.size() - 1) / 2];
  const std::uint64_t most = values.back();
  report.figures.push_back({key + ".min", least});
  report.figures.push_back({key + ".median", median});
  report.figures.push_back({key + ".max", most});
  report.lines.push_back({label, fmt::format("{} to {}, median {}", Report::number(least),
                                             Report::number(most), Report::number(median))});
}

void add_unknown(Report& report, std::uint64_t words, std::uint64_t tokens, const Vocabulary& all) {
  report.figures.push_back({"unknown_words", words});
  report.figures.push_back({"unknown_tokens", tokens});
  report.figures.push_back(
      {"unknown_rate",
       static_cast<double>(tokens) / static_cast<double>(std::max<std::uint64_t>(1, all.total()))});
  report.lines.push_back({"unknown words", Report::share(words, all.size())});
  report.lines.push_back({"unknown tokens", Report::share(tokens, all.total())});
}

void add_distinct(Report& report, const std::string& key, const Distinct& distinct) {
  report.figures.push_back({key + ".distinct", distinct.as_words});
  report.figures.push_back({key + ".distinct_encoded", distinct.as_groups});
  report.lines.push_back({"distinct " + key, Report::share(distinct.as_groups, distinct.as_words) +
                                                 " after encoding"});
}

void add_operation(Report& report, const std::string& key, const std::string& label,
                   const std::optional<Operation>& operation, const CountedGrouping& joined) {
  if (!operation) {
    report.figures.push_back({key, {}});
    report.lines.push_back({label, "none gains"});
    return;
  }
  const std::string name(choice_name(operation->kind));
  const std::string word(joined.words[operation->word]);
  report.figures.push_back({key + ".operation", name});
  report.figures.push_back({key + ".word", word});
  report.figures.push_back({key + ".group", std::uint64_t{operation->group}});
  report.figures.push_back({key + ".gain_bits", operation->gain_bits});
  std::string text = fmt::format("{} {:?} to group {}", name, word, operation->group);
  if (const std::uint32_t other = operation->other_word; other != kNoWord) {
    report.figures.push_back({key + ".other_word", std::string(joined.words[other])});
    text += fmt::format(", {:?} out of group {}", joined.words[other], joined.group_of[other]);
  }
  report.lines.push_back({label, fmt::format("{}: gains {:.6g} bits", text, operation->gain_bits)});
}

/// `counted` is null if each word counts 1.
Report report_of(const Grouping& grouping, const Evaluation& result, const Vocabulary* counted,
                 const Vectors* vectors) {
  const CountedGrouping& joined = result.joined;
  const std::size_t unknown_words = joined.words.size() - grouping.size();
  const std::uint64_t tokens = counted != nullptr ? counted->total() : grouping.size();
  Report report;
  add_count(report, "words", grouping.size());
  add_count(report, "groups", grouping.groups());
  add_count(report, "tokens", tokens);
  if (counted == nullptr)
    report.lines.back().text += " (no corpus or counts, so each word counts 1)";
  add_entropy(report, result.balance.entropy_bits, result.balance.bound_bits,
              tokens - joined.unknown_tokens,
              joined.unknown_tokens > 0 ? " for the known tokens" : "");
  add_spread(report, "group_size", "words in a group", result.balance.sizes);
  add_spread(report, "group_load", "tokens in a group", result.balance.loads);
  if (vectors != nullptr) add_diversity(report, *vectors, result.mean_intra_distance);
  if (counted != nullptr) add_unknown(report, unknown_words, joined.unknown_tokens, *counted);
  if (result.corpus) {
    add_distinct(report, "bigrams", result.corpus->bigrams);
    add_distinct(report, "trigrams", result.corpus->trigrams);
    add_distinct(report, "sentences", result.corpus->sentences);
  }
  if (result.scan) {
    add_operation(report, "scan.best_move_or_exchange", "best move or exchange",
                  result.scan->best_move_or_exchange, joined);
    if (unknown_words > 0) {
      add_operation(report, "scan.best_add_or_swap", "best add or swap",
                    result.scan->best_add_or_swap, joined);
    }
  }
  return report;
}

}  // namespace

Evaluation evaluate(const Grouping& grouping, const EvaluateOptions& options,
                    const Execution& execution) {
  Evaluation result;
  const Vocabulary* counted = options.counts;
  Vocabulary sum;
  if (!options.corpora.empty() || options.lines) {
    result.corpus = evaluate_text(grouping, options.corpora, options.lines, execution);
    const Vocabulary& of_text = result.corpus->vocabulary;
    if (of_text.size() == 0) {
      throw InputError("the corpus has 0 words and 0 tokens; there is nothing to measure");
    }
    if (counted != nullptr) sum = merge(std::array{of_text, *counted}, execution);
    counted = counted != nullptr ? &sum : &of_text;
  }
  result.joined = counted != nullptr
                      ? join_counts(grouping, *counted)
                      : join_counts(grouping, Vocabulary::once_each(grouping.words()));
  const CountedGrouping& joined = result.joined;
  result.balance = evaluate_balance(std::span(joined.counts).first(grouping.size()),
                                    grouping.group_of(), grouping.groups());
  if (options.vectors != nullptr) {
    result.mean_intra_distance =
        mean_intra_distance(*options.vectors, grouping.group_of(), grouping.groups());
  }
  if (options.scan)
    result.scan = scan(joined.counts, joined.group_of, grouping.groups(), execution);
  result.report = report_of(grouping, result, counted, options.vectors);
  return result;
}

}  // namespace divgroup
