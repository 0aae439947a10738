#include "group/pins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "divgroup/entropy.hpp"
#include "divgroup/error.hpp"
#include "sizes/sizes.hpp"
#include "support/options.hpp"
#include "vocabulary/total_count.hpp"

namespace divgroup {
namespace {

/// The pinned words' groups, and kNoGroup for the others.
std::vector<std::uint32_t> pin(std::size_t words, std::span<const std::uint32_t> pinned) {
  std::vector<std::uint32_t> group_of(words, kNoGroup);
  for (std::uint32_t group = 0; group < pinned.size(); ++group) {
    const std::uint32_t word = pinned[group];
    if (word >= words) {
      throw InputError(fmt::format("cannot pin word {}: there are only {} words", word, words));
    }
    if (group_of[word] != kNoGroup) throw InputError(fmt::format("word {} is pinned twice", word));
    group_of[word] = group;
  }
  return group_of;
}

/// The initial groups of the free words, renumbered for a grouping without the pinned ones. Those
/// that start in a pinned word's group start in none.
std::vector<std::uint32_t> initial_of(std::span<const std::uint32_t> free_words,
                                      std::span<const std::uint32_t> initial, std::uint32_t pins) {
  std::vector<std::uint32_t> group_of;
  for (const std::uint32_t word : free_words) {
    const std::uint32_t group = initial[word];
    group_of.push_back(group == kNoGroup || group < pins ? kNoGroup : group - pins);
  }
  return group_of;
}

}  // namespace

GroupResult group_around_pins(
    const GroupInput& input, const GroupOptions& options,
    const std::function<GroupResult(const GroupInput&, const GroupOptions&)>& group_rest) {
  const std::size_t words = input.counts.size();
  std::vector<std::uint32_t> group_of = pin(words, options.pinned);
  const auto pins = static_cast<std::uint32_t>(options.pinned.size());
  if (options.groups) check_group_count(words, *options.groups);
  if (options.groups && *options.groups <= pins && *options.groups != words) {
    throw InputError(fmt::format("{} pinned words need more than {} groups; raise {} to {} or more",
                                 pins, *options.groups, option::kGroups.name(),
                                 std::min<std::size_t>(pins + 1, words)));
  }

  std::vector<std::uint32_t> free_words;
  std::vector<std::uint64_t> counts;
  WordList spellings;
  for (std::uint32_t word = 0; word < words; ++word) {
    if (group_of[word] != kNoGroup) continue;
    free_words.push_back(word);
    counts.push_back(input.counts[word]);
    if (!options.groups) spellings.push_back((*input.words)[word]);
  }
  const Vectors vectors = input.vectors != nullptr ? input.vectors->select(free_words) : Vectors();

  GroupOptions for_rest = options;
  for_rest.pinned = {};
  if (options.groups) *for_rest.groups -= pins;
  std::vector<std::uint32_t> initial;
  if (!options.initial.empty()) {
    check_group_ids(options.initial, words, options.groups.value_or(words));
    initial = initial_of(free_words, options.initial, pins);
    for_rest.initial = initial;
  }
  const GroupResult rest =
      free_words.empty() ? GroupResult() : group_rest({counts, &vectors, &spellings}, for_rest);

  for (std::size_t i = 0; i < free_words.size(); ++i)
    group_of[free_words[i]] = pins + rest.group_of[i];
  const std::size_t groups = pins + rest.groups;
  const double bits = entropy_bits(input.counts, group_of, groups);

  // Entropy adds up by shares, so the whole's gap to the bound is the rest's, times their share.
  const double share = static_cast<double>(total_count(counts)) /
                       static_cast<double>(std::max<std::uint64_t>(1, total_count(input.counts)));
  const double bound_bits = bits + share * (rest.bound_bits - rest.entropy_bits);
  return {std::move(group_of), groups, bits, bound_bits, rest.scans, rest.mean_intra_distance};
}

}  // namespace divgroup
