#include "grouping/pins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "data/group_sizes.hpp"
#include "data/total_count.hpp"
#include "divgroup/error.hpp"
#include "grouping/entropy/many_columns/conditional.hpp"
#include "grouping/entropy/measure.hpp"
#include "support/options.hpp"

namespace divgroup {
namespace {

/// The pinned words' groups, and kNoGroup for the others.
std::vector<std::uint32_t> pin(std::size_t words, std::span<const std::uint32_t> pinned,
                               std::size_t per_word) {
  check_pins(words, pinned);
  std::vector<std::uint32_t> group_of(words * per_word, kNoGroup);
  for (std::size_t index = 0; index < pinned.size(); ++index) {
    std::uint32_t* groups = &group_of[pinned[index] * per_word];
    std::iota(groups, groups + per_word, static_cast<std::uint32_t>(index * per_word));
  }
  return group_of;
}

/// The initial groups of the free words, renumbered for a grouping without the pinned ones. Those
/// that start in a pinned word's group start in none.
std::vector<std::uint32_t> initial_of(std::span<const std::uint32_t> free_words,
                                      std::span<const std::uint32_t> initial, std::uint32_t taken,
                                      std::size_t per_word) {
  std::vector<std::uint32_t> group_of;
  for (const std::uint32_t word : free_words) {
    for (const std::uint32_t group : initial.subspan(word * per_word, per_word)) {
      group_of.push_back(group == kNoGroup || group < taken ? kNoGroup : group - taken);
    }
  }
  return group_of;
}

/// Entropy adds up by shares, so the whole's gap to the bound is the rest's, times their share.
double bound_around(double bits, double gap_of_rest, double tokens_of_rest, double tokens) {
  return bits + (tokens > 0 ? tokens_of_rest / tokens : 0) * gap_of_rest;
}

}  // namespace

void check_pins(std::size_t words, std::span<const std::uint32_t> pinned) {
  std::vector<bool> is_pinned(words);
  for (const std::uint32_t word : pinned) {
    if (word >= words) {
      throw InputError(fmt::format("cannot pin word {}: there are only {} words", word, words));
    }
    if (is_pinned[word]) throw InputError(fmt::format("word {} is pinned twice", word));
    is_pinned[word] = true;
  }
}

GroupResult group_around_pins(
    const GroupInput& input, const GroupOptions& options,
    const std::function<GroupResult(const GroupInput&, const GroupOptions&)>& group_rest) {
  const std::size_t words = input.counts.size();
  const std::size_t per_word = options.per_word.value_or(1);
  std::vector<std::uint32_t> group_of = pin(words, options.pinned, per_word);
  const std::size_t pins = options.pinned.size();
  const auto taken = static_cast<std::uint32_t>(pins * per_word);
  const std::size_t least = taken + (pins < words ? per_word : 0);
  if (options.groups) check_group_count(words, *options.groups);
  if (options.groups && *options.groups < least) {
    throw InputError(fmt::format("{} pinned words need more than {} groups; raise {} to {} or more",
                                 pins, *options.groups, option::kGroups.name(), least));
  }

  std::vector<std::uint32_t> free_words;
  std::vector<std::uint64_t> counts;
  WordList spellings;
  for (std::uint32_t word = 0; word < words; ++word) {
    if (group_of[word * per_word] != kNoGroup) continue;
    free_words.push_back(word);
    counts.push_back(input.counts[word]);
    if (!options.groups) spellings.push_back((*input.words)[word]);
  }
  const Vectors vectors = input.vectors != nullptr ? input.vectors->select(free_words) : Vectors();
  const CountTable table = input.table != nullptr ? input.table->select(free_words) : CountTable();

  GroupOptions for_rest = options;
  for_rest.pinned = {};
  if (options.groups) for_rest.groups = *options.groups - taken;
  if (!options.initial.empty()) {
    check_group_ids(options.initial, words * per_word, options.groups.value_or(words));
    for_rest.initial = initial_of(free_words, options.initial, taken, per_word);
  }
  const GroupInput rest_input = {counts, &vectors, &spellings,
                                 input.table != nullptr ? &table : nullptr};
  const GroupResult rest = free_words.empty() ? GroupResult() : group_rest(rest_input, for_rest);
  for (std::size_t at = 0; at < rest.group_of.size(); ++at) {
    group_of[free_words[at / per_word] * per_word + at % per_word] = taken + rest.group_of[at];
  }

  GroupResult result = {.group_of = std::move(group_of),
                        .groups = taken + rest.groups,
                        .scans = rest.scans,
                        .mean_intra_distance = rest.mean_intra_distance,
                        .per_word = per_word};
  result.entropy_bits = entropy_of_sets(input.counts, result.group_of, result.groups, per_word);
  result.bound_bits = bound_around(result.entropy_bits, rest.bound_bits - rest.entropy_bits,
                                   static_cast<double>(total_count(counts)),
                                   static_cast<double>(total_count(input.counts)));
  if (input.table != nullptr && rest.conditional_entropy_bits && rest.conditional_bound_bits) {
    const double bits =
        conditional_entropy_bits(*input.table, result.group_of, result.groups, per_word);
    result.conditional_entropy_bits = bits;
    result.conditional_bound_bits =
        bound_around(bits, *rest.conditional_bound_bits - *rest.conditional_entropy_bits,
                     weighted_tokens(table), weighted_tokens(*input.table));
  }
  return result;
}

}  // namespace divgroup
