#include "divgroup/group.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "divgroup/error.hpp"
#include "divgroup/evaluate.hpp"
#include "divgroup/limits.hpp"
#include "divgroup/metaphone.hpp"
#include "group/methods.hpp"
#include "group/pins.hpp"
#include "report/figures.hpp"
#include "sizes/sizes.hpp"
#include "support/options.hpp"
#include "support/progress.hpp"
#include "vocabulary/total_count.hpp"

namespace divgroup {
namespace {

std::string choosing(const MethodEntry& entry) {
  return option::kMethod.choosing("Method", entry.name);
}

/// Refuses an option that is given to a method that does not take it.
void check_taken(const MethodEntry& entry, bool MethodEntry::* takes, const Option& option,
                 bool given) {
  if (!given || entry.*takes) return;
  std::string takers;
  for (const MethodEntry& other : methods()) {
    if (other.*takes) takers += (takers.empty() ? "" : " or ") + choosing(other);
  }
  throw OptionError(fmt::format("{} does not work with the {} method; it goes with {}",
                                option.name(), entry.name, takers));
}

void check_method(const GroupOptions& options, bool has_vectors, bool has_initial) {
  const MethodEntry& entry = entry_of(options.method);
  if (entry.needs_vectors && !has_vectors) {
    throw OptionError(fmt::format(
        "{} needs {}. To train some on your corpus, unpacked, with fastText:\n"
        "  fasttext skipgram -input corpus.txt -output vectors -minCount 1 -dim 100\n"
        "and then add: {}",
        in_terms("this method", fmt::format("--method {}", entry.name),
                 fmt::format("method=\"{}\"", entry.name)),
        in_terms("word vectors in GroupInput::vectors", "--vectors", "word vectors as vectors="),
        in_terms("vectors_for(words, read_vectors(\"vectors.vec\"))", "--vectors vectors.vec",
                 "vectors=\"vectors.vec\"")));
  }
  check_taken(entry, &MethodEntry::takes_initial, option::kInitial, has_initial);
  check_taken(entry, &MethodEntry::takes_metric, option::kMetric,
              options.metric != GroupOptions().metric);
  check_taken(entry, &MethodEntry::takes_columns, option::kBalanceEach, options.balance_each);
  check_taken(entry, &MethodEntry::takes_columns, option::kPerWord,
              options.per_word.value_or(1) != 1);
  if (options.per_word) check_per_word(*options.per_word, options.groups.value_or(limits::kWords));
}

void check_table(const GroupInput& input, const GroupOptions& options) {
  const MethodEntry& entry = entry_of(options.method);
  const CountTable* table = input.table;
  if (table != nullptr && table->size() != input.counts.size()) {
    throw InputError(
        fmt::format("{} counts but a table of {} rows", input.counts.size(), table->size()));
  }
  const bool has_neighbours = table != nullptr && table->kind() == CountTable::Kind::kNeighbours;
  if (entry.needs_neighbours && !has_neighbours) {
    throw InputError(fmt::format("{} needs the words' neighbours, which counts alone lack; give {}",
                                 choosing(entry),
                                 in_terms("a table from count_neighbours() and tabulate()",
                                          "a corpus", "count(corpus, neighbours=True)")));
  }
  if (has_neighbours && !entry.needs_neighbours) {
    throw InputError(fmt::format("the {} method takes no table of neighbours", entry.name));
  }
  std::uint64_t most = total_count(input.counts);
  if (table != nullptr && table->columns() > 0)
    most = std::max(most, std::ranges::max(table->totals()));
  if (most > limits::kTotalCount / options.per_word.value_or(1)) {
    throw InputError(
        fmt::format("the counts, times {}, add up to more than the limit of {}; scale them down",
                    option::kPerWord.name(), limits::kTotalCount));
  }
}

void check(const GroupInput& input, const GroupOptions& options) {
  const std::size_t words = input.counts.size();
  if (input.vectors != nullptr && input.vectors->size() != words) {
    throw InputError(fmt::format("{} counts but {} vectors", words, input.vectors->size()));
  }
  if (input.words != nullptr && input.words->size() != words) {
    throw InputError(fmt::format("{} counts but {} words", words, input.words->size()));
  }
  if (!options.groups && input.words == nullptr) {
    throw InputError(
        fmt::format("give the number of groups as {}; without words, Metaphone cannot choose it",
                    option::kGroups.name()));
  }
  check_method(options, input.vectors != nullptr, !options.initial.empty());
  check_table(input, options);
}

GroupResult group_without_pins(const GroupInput& input, const GroupOptions& options,
                               const Execution& execution) {
  const std::size_t words = input.counts.size();
  const std::vector<std::uint32_t> sizes =
      options.groups ? resolve_sizes(words, *options.groups, {})
                     : resolve_sizes(words, 0, metaphone_sizes(*input.words));
  return entry_of(options.method).run({input, options, sizes, execution});
}

}  // namespace

void check_group_options(const GroupOptions& options, bool has_vectors, bool has_initial) {
  check_method(options, has_vectors, has_initial);
  const MethodEntry& entry = entry_of(options.method);
  const GroupOptions defaults;
  const bool has_columns = options.balance_each || options.per_word.value_or(1) > 1;
  check_taken(entry, &MethodEntry::takes_effort, option::kEffort,
              options.effort != defaults.effort && !has_columns);
  check_taken(entry, &MethodEntry::takes_slack, option::kEntropySlack,
              options.entropy_slack != defaults.entropy_slack);
}

bool needs_neighbours(Method method) { return entry_of(method).needs_neighbours; }

void start_from(const Grouping& start, const WordList& words, GroupOptions& options,
                const Execution& execution) {
  options.groups = options.groups.value_or(start.groups());
  if (*options.groups < start.groups()) {
    throw InputError(fmt::format("{} has {} groups, more than {}{}; raise that or leave it out",
                                 option::kInitial.name(), start.groups(),
                                 in_terms(".groups = ", "--groups ", "groups="), *options.groups));
  }
  options.per_word = options.per_word.value_or(start.per_word());
  if (*options.per_word != start.per_word()) {
    throw InputError(fmt::format("{} has {} groups a word, but {} is {}; leave that out",
                                 option::kInitial.name(), start.per_word(), option::kPerWord.name(),
                                 *options.per_word));
  }
  options.initial = start.groups_for(words);
  const std::size_t shared =
      words.size() - std::ranges::count(options.initial, kNoGroup) / start.per_word();
  if (shared < start.size()) {
    warn(execution, fmt::format("{}: {} of its words are not in the vocabulary, and are left out",
                                option::kInitial.name(), start.size() - shared));
  }
}

GroupResult group(const GroupInput& input, const GroupOptions& options,
                  const Execution& execution) {
  check(input, options);
  const auto group_rest = [&](const GroupInput& rest, const GroupOptions& for_rest) {
    return group_without_pins(rest, for_rest, execution);
  };
  GroupResult result = options.pinned.empty() ? group_rest(input, options)
                                              : group_around_pins(input, options, group_rest);
  if (input.vectors == nullptr) return result;
  if (!result.mean_intra_distance) {
    result.mean_intra_distance =
        mean_intra_distance(*input.vectors, result.group_of, result.groups, result.per_word);
  }
  if (options.method == Method::kEntropy && result.per_word == 1 && input.table == nullptr) {
    warn(execution,
         fmt::format("the entropy method ignores vectors, which only measured its groups; {} uses "
                     "them, and keeps the entropy",
                     choosing(entry_of(Method::kDiverse))));
  }
  return result;
}

Report group_report(const GroupInput& input, const GroupOptions& options,
                    const GroupResult& result) {
  const std::string method(entry_of(options.method).name);
  const std::uint64_t tokens = total_count(input.counts);
  Report report = {{{"method", method}, {"seed", options.seed}}, {{"method", method}}};
  add_count(report, "words", input.counts.size());
  add_count(report, "tokens", tokens);
  add_count(report, "groups", result.groups);
  if (!options.groups) report.lines.back().text += " (from Metaphone)";
  if (result.per_word > 1) {
    report.figures.push_back({"per_word", std::uint64_t{result.per_word}});
    report.lines.push_back({"groups a word", Report::number(result.per_word)});
  }
  add_entropy(report, result.entropy_bits, result.bound_bits, tokens,
              options.pinned.empty() ? "" : " with these pins");
  if (result.conditional_entropy_bits && result.conditional_bound_bits) {
    report.figures.push_back({"conditional_entropy_bits", *result.conditional_entropy_bits});
    report.figures.push_back({"conditional_bound_bits", *result.conditional_bound_bits});
    report.lines.push_back({"conditional entropy", fmt::format("{:.6f} bits (upper bound {:.6f})",
                                                               *result.conditional_entropy_bits,
                                                               *result.conditional_bound_bits)});
  }
  report.figures.push_back({"scans", std::uint64_t{result.scans}});
  if (input.vectors != nullptr) add_diversity(report, *input.vectors, result.mean_intra_distance);
  return report;
}

}  // namespace divgroup
