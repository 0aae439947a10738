#include "report/evaluation_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "divgroup/names.hpp"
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

void add_sets(Report& report, const Grouping& grouping, std::uint64_t sets) {
  report.figures.push_back({"per_word", std::uint64_t{grouping.per_word()}});
  report.figures.push_back({"distinct_sets", sets});
  report.lines.push_back({"groups a word", Report::number(grouping.per_word())});
  report.lines.push_back({"distinct sets", Report::share(sets, grouping.size())});
}

void add_source(Report& report, std::size_t index, const SourceBalance& source) {
  const std::string key = fmt::format("sources.{}.", index);
  const bool known = source.tokens > source.unknown_tokens;
  report.figures.push_back({key + "name", source.name});
  report.figures.push_back({key + "tokens", source.tokens});
  report.figures.push_back({key + "unknown_tokens", source.unknown_tokens});
  report.figures.push_back({key + "entropy_bits", source.entropy_bits});
  report.figures.push_back({key + "entropy_bound_bits", source.bound_bits});
  report.figures.push_back({key + "busiest", {}});
  if (known) report.figures.back().value = source.busiest;
  report.figures.push_back({key + "busiest_floor", {}});
  if (known) report.figures.back().value = source.busiest_floor;
  report.figures.push_back({key + "round_robin_busiest", {}});
  if (known) report.figures.back().value = source.round_robin_busiest;
  const std::string balance = known ? fmt::format(
                                          "{:.6f} of {:.6f} bits, busiest {:.3f} times the mean "
                                          "(floor {:.3f}, round-robin {:.3f})",
                                          source.entropy_bits, source.bound_bits, source.busiest,
                                          source.busiest_floor, source.round_robin_busiest)
                                    : "none in a group";
  report.lines.push_back(
      {fmt::format("source {}", index + 1),
       fmt::format("{}: {} tokens, {}", source.name, Report::number(source.tokens), balance)});
}

void add_sources(Report& report, std::span<const SourceBalance> sources, std::uint64_t known) {
  double bits = 0;
  double bound_bits = 0;
  for (const SourceBalance& source : sources) {
    const double weight = static_cast<double>(source.tokens - source.unknown_tokens) /
                          static_cast<double>(std::max<std::uint64_t>(known, 1));
    bits += weight * source.entropy_bits;
    bound_bits += weight * source.bound_bits;
  }
  report.figures.push_back({"conditional_entropy_bits", bits});
  report.figures.push_back({"conditional_bound_bits", bound_bits});
  report.lines.push_back({"conditional entropy", fmt::format("{:.6f} bits", bits)});
  report.lines.push_back({"conditional bound", fmt::format("{:.6f} bits", bound_bits)});
  for (std::size_t index = 0; index < sources.size(); ++index) {
    add_source(report, index, sources[index]);
  }
}

void add_recovery(Report& report, const Recovery& recovery) {
  report.figures.push_back({"recovery_error", static_cast<double>(recovery.errors) /
                                                  static_cast<double>(recovery.tokens)});
  report.figures.push_back({"held_out_tokens", recovery.tokens});
  report.lines.push_back({"recovery error", Report::share(recovery.errors, recovery.tokens) +
                                                " known held-out tokens"});
}

}  // namespace

Report report_of(const Grouping& grouping, std::size_t sets, const Evaluation& result,
                 const Vocabulary* counted, const Vectors* vectors) {
  const CountedGrouping& joined = result.joined;
  const std::size_t unknown_words = joined.words.size() - grouping.size();
  const std::uint64_t tokens = counted != nullptr ? counted->total() : grouping.size();
  Report report;
  add_count(report, "words", grouping.size());
  add_count(report, "groups", grouping.groups());
  if (const std::uint64_t empty = std::ranges::count(result.balance.sizes, 0); empty > 0) {
    report.figures.push_back({"empty_groups", empty});
    report.lines.push_back({"empty groups", Report::number(empty)});
  }
  if (grouping.per_word() > 1) add_sets(report, grouping, sets);
  add_count(report, "tokens", tokens);
  if (counted == nullptr)
    report.lines.back().text += " (no corpus or counts, so each word counts 1)";
  add_entropy(report, result.balance.entropy_bits, result.balance.bound_bits,
              tokens - joined.unknown_tokens,
              joined.unknown_tokens > 0 ? " for the known tokens" : "");
  add_spread(report, "group_size", "words in a group", result.balance.sizes);
  add_spread(report, "group_load", "tokens in a group", result.balance.loads);
  if (!result.sources.empty()) add_sources(report, result.sources, tokens - joined.unknown_tokens);
  if (vectors != nullptr) add_diversity(report, *vectors, result.mean_intra_distance);
  if (counted != nullptr) add_unknown(report, unknown_words, joined.unknown_tokens, *counted);
  if (result.corpus) {
    add_distinct(report, "bigrams", result.corpus->bigrams);
    add_distinct(report, "trigrams", result.corpus->trigrams);
    add_distinct(report, "sentences", result.corpus->sentences);
  }
  if (result.recovery) add_recovery(report, *result.recovery);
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

}  // namespace divgroup
