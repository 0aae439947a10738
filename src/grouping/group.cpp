#include "divgroup/group.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "data/group_sizes.hpp"
#include "data/total_count.hpp"
#include "divgroup/error.hpp"
#include "divgroup/limits.hpp"
#include "divgroup/metaphone.hpp"
#include "grouping/entropy/many_columns/conditional.hpp"
#include "grouping/entropy/measure.hpp"
#include "grouping/freeze.hpp"
#include "grouping/gaps.hpp"
#include "grouping/gpu_vectors.hpp"
#include "grouping/keep_entropy.hpp"
#include "grouping/methods.hpp"
#include "grouping/pins.hpp"
#include "support/options.hpp"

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

void check_method(const GroupOptions& options, bool has_vectors, bool has_initial, bool has_table) {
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
  if (options.freeze && !has_initial) {
    throw OptionError(fmt::format("{} needs the grouping to keep; give it as {}",
                                  option::kFreeze.name(), option::kInitial.name()));
  }
  if (options.keep_entropy) check_keep_entropy(*options.keep_entropy, options.groups.has_value());
  const GroupOptions defaults;
  check_taken(entry, &MethodEntry::takes_metric, option::kMetric,
              options.metric != defaults.metric);
  check_taken(entry, &MethodEntry::takes_columns, option::kBalanceEach, has_table);
  check_taken(entry, &MethodEntry::takes_columns, option::kPerWord,
              options.per_word.value_or(1) != 1);
  if (options.per_word) check_per_word(*options.per_word, options.groups.value_or(limits::kWords));
  const bool has_rounds = has_table || options.per_word.value_or(1) > 1 || options.freeze;
  check_taken(entry, &MethodEntry::takes_effort, option::kEffort,
              options.effort != defaults.effort && !has_rounds);
  check_taken(entry, &MethodEntry::takes_slack, option::kEntropySlack,
              options.entropy_slack != defaults.entropy_slack);
  check_taken(entry, &MethodEntry::takes_initial, option::kTolerance,
              options.tolerance != defaults.tolerance);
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
  if (options.balance_each && table == nullptr) {
    throw InputError(fmt::format("{} needs the counts by source; give the table of tabulate()",
                                 option::kBalanceEach.name()));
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
  if (!options.groups && !options.keep_entropy && !options.freeze && input.words == nullptr) {
    throw InputError(
        fmt::format("give the number of groups as {}; without words, Metaphone cannot choose it",
                    option::kGroups.name()));
  }
  const bool has_sources =
      input.table != nullptr && input.table->kind() == CountTable::Kind::kSources;
  check_method(options, input.vectors != nullptr, !options.initial.empty(),
               options.balance_each || has_sources);
  check_table(input, options);
}

GroupResult group_without_pins(const GroupInput& input, const GroupOptions& options,
                               const Execution& execution) {
  const std::size_t words = input.counts.size();
  const std::vector<std::uint32_t> sizes =
      options.groups ? resolve_sizes(words, *options.groups, {})
                     : resolve_sizes(words, 0, metaphone_sizes(*input.words, execution));
  return entry_of(options.method).run({input, options, sizes, execution});
}

GroupResult group_with_pins(const GroupInput& input, const GroupOptions& options,
                            const Execution& execution) {
  const auto group_rest = [&](const GroupInput& rest, const GroupOptions& for_rest) {
    return group_without_pins(rest, for_rest, execution);
  };
  return options.pinned.empty() ? group_rest(input, options)
                                : group_around_pins(input, options, group_rest);
}

/// The ids that stay empty. Pins take the first ids, gaps or not. Where that leaves more groups
/// than words, the emptiest become gaps in turn: first those that the pins have left.
std::vector<std::uint32_t> gaps_beside_pins(std::size_t words, const GroupOptions& options) {
  const std::size_t per_word = options.per_word.value_or(1);
  const std::size_t taken = options.pinned.size() * per_word;
  const std::size_t groups = options.groups.value_or(0);
  std::vector gaps(std::ranges::lower_bound(options.gaps, taken), options.gaps.end());
  if (gaps.size() == options.gaps.size() || groups <= words + gaps.size() || taken > words) {
    return gaps;
  }
  check_pins(words, options.pinned);
  check_group_ids(options.initial, words * per_word, groups);
  std::vector<std::uint32_t> sizes = sizes_of(options.initial, groups);
  for (const std::uint32_t word : options.pinned) {
    for (const std::uint32_t group : options.initial.subspan(word * per_word, per_word)) {
      if (group != kNoGroup) --sizes[group];
    }
  }
  std::vector<std::uint32_t> ids(groups - taken);
  std::iota(ids.begin(), ids.end(), taken);
  std::ranges::stable_sort(ids, {}, [&](std::uint32_t id) {
    return std::ranges::binary_search(gaps, id) ? 0 : sizes[id] + 1;
  });
  ids.resize(groups - words);
  return ids;
}

GroupResult group_around_gaps(const GroupInput& input, const GroupOptions& options,
                              const Execution& execution) {
  const std::vector<std::uint32_t> gaps = gaps_beside_pins(input.counts.size(), options);
  if (gaps.empty()) return group_with_pins(input, options, execution);
  const WithoutGaps ids(gaps, options.groups.value_or(0));
  GroupOptions closed = options;
  closed.groups = ids.groups();
  closed.initial = ids.close(options.initial);
  GroupResult result = group_with_pins(input, closed, execution);
  result.group_of = ids.reopen(std::move(result.group_of));
  result.groups = options.groups.value_or(0);
  return result;
}

/// The number of groups, where the start or the share to keep decides it.
std::size_t implied_groups(const GroupInput& input, const GroupOptions& options) {
  const std::size_t least = options.keep_entropy
                                ? groups_to_keep(*options.keep_entropy, input.counts,
                                                 options.pinned, options.per_word.value_or(1))
                                : 1;
  return std::max(least, count_groups(options.initial));
}

/// The bounds are a fresh grouping's, which hold for a frozen one too. No search takes more groups
/// than words, which gain nothing unless a word has several.
void add_fresh_figures(const GroupInput& input, const GroupOptions& options, GroupResult& frozen,
                       const Execution& execution) {
  if (frozen.groups > input.counts.size() && frozen.per_word > 1) {
    frozen.bound_bits = bound_of_sets(input.counts, frozen.groups, frozen.per_word);
    if (input.table == nullptr) return;
    frozen.conditional_bound_bits =
        conditional_bound_bits(*input.table, frozen.groups, frozen.per_word);
    return;
  }
  GroupOptions afresh = options;
  afresh.groups = std::min(frozen.groups, input.counts.size());
  afresh.initial = {};
  if (entry_of(options.method).refine_new_words != nullptr) afresh.method = Method::kEntropy;
  const GroupResult fresh = group_with_pins(input, afresh, execution);
  frozen.bound_bits = fresh.bound_bits;
  frozen.conditional_bound_bits = fresh.conditional_bound_bits;
  frozen.fresh_entropy_bits = fresh.entropy_bits;
  frozen.fresh_conditional_entropy_bits = fresh.conditional_entropy_bits;
}

GroupResult group_frozen(const GroupInput& input, const GroupOptions& options,
                         const Execution& execution) {
  const std::size_t groups = options.groups.value_or(0);
  const std::size_t per_word = options.per_word.value_or(1);
  check_group_ids(options.initial, input.counts.size() * per_word,
                  std::min(groups, limits::kWords));
  check_pins(input.counts.size(), options.pinned);
  std::vector<std::uint32_t> group_of = grow_frozen(input, options, execution);

  GroupResult result = {.group_of = {}, .groups = groups, .per_word = per_word};
  result.entropy_bits = entropy_of_sets(input.counts, group_of, groups, per_word);
  if (input.table != nullptr) {
    result.conditional_entropy_bits =
        conditional_entropy_bits(*input.table, group_of, groups, per_word);
  }
  result.group_of = std::move(group_of);
  add_fresh_figures(input, options, result, execution);
  return result;
}

Changes changes_from_start(const GroupInput& input, const GroupOptions& options,
                           const GroupResult& result) {
  Changes changes = {.dropped_words = options.dropped_words};
  std::uint64_t moved_tokens = 0;
  for (std::size_t word = 0; word < input.counts.size(); ++word) {
    const auto before = options.initial.subspan(word * result.per_word, result.per_word);
    if (std::ranges::count(before, kNoGroup) > 0) {
      ++changes.new_words;
    } else if (!std::equal(before.begin(), before.end(),
                           &result.group_of[word * result.per_word])) {
      ++changes.moved_words;
      moved_tokens += input.counts[word];
    }
  }
  if (moved_tokens > 0) {
    changes.moved_share =
        static_cast<double>(moved_tokens) / static_cast<double>(total_count(input.counts));
  }
  return changes;
}

/// Unless the options say how many groups there are, they are the start's.
void take_groups(const Grouping& start, std::size_t words, GroupOptions& options) {
  if (!options.groups && !options.keep_entropy) {
    options.groups = start.groups();
    if (!options.freeze) options.gaps = gaps_of(start.group_of(), start.groups());
  }
  if (options.groups && *options.groups < start.groups()) {
    throw InputError(fmt::format("{} has {} groups, more than {}{}; raise that or leave it out",
                                 option::kInitial.name(), start.groups(),
                                 in_terms(".groups = ", "--groups ", "groups="), *options.groups));
  }
  if (const std::size_t filled = start.groups() - options.gaps.size();
      !options.freeze && words > 0 && filled > words) {
    throw InputError(fmt::format(
        "{0} has {1} groups, more than the {2} words can fill; give {3} to keep its words too, or "
        "leave {0} out",
        option::kInitial.name(), filled, words, option::kFreeze.name()));
  }
}

}  // namespace

void check_group_options(const GroupOptions& options, bool has_vectors, bool has_initial) {
  GroupOptions known = options;
  if (has_initial) known.effort = kDefaultEffort;  // the start may have several groups a word
  check_method(known, has_vectors, has_initial, options.balance_each);
}

bool needs_neighbours(Method method) { return entry_of(method).needs_neighbours; }

void start_from(const Grouping& start, const WordList& words, GroupOptions& options,
                const Execution& /*execution*/) {
  take_groups(start, words.size(), options);
  options.per_word = options.per_word.value_or(start.per_word());
  if (*options.per_word != start.per_word()) {
    throw InputError(fmt::format("{} has {} groups a word, but {} is {}; leave that out",
                                 option::kInitial.name(), start.per_word(), option::kPerWord.name(),
                                 *options.per_word));
  }
  if (words.starts_with(start.words())) {  // as after put_first(), which spares the join
    std::vector<std::uint32_t> initial(words.size() * start.per_word(), kNoGroup);
    std::ranges::copy(start.group_of(), initial.begin());
    options.initial = std::move(initial);
  } else {
    options.initial = start.groups_for(words);
  }
  options.dropped_words = start.size() +
                          std::ranges::count(options.initial, kNoGroup) / start.per_word() -
                          words.size();
  if (options.freeze && options.dropped_words > 0) {
    throw InputError(fmt::format(
        "{} drops no word, but the input lacks {} of the start's; add them with put_first()",
        option::kFreeze.name(), options.dropped_words));
  }
}

GroupResult group(const GroupInput& input, const GroupOptions& options,
                  const Execution& execution) {
  check(input, options);
  const auto run = options.freeze ? group_frozen : group_around_gaps;
  GroupResult result;
  if (!options.groups && (options.keep_entropy || options.freeze)) {
    GroupOptions sized = options;
    sized.groups = implied_groups(input, options);
    result = run(input, sized, execution);
  } else {
    result = run(input, options, execution);
  }
  if (!options.initial.empty()) result.changes = changes_from_start(input, options, result);
  if (input.vectors != nullptr && !result.mean_intra_distance) {
    result.mean_intra_distance = mean_distance_of(*input.vectors, result, execution);
  }
  return result;
}

}  // namespace divgroup
