#include "data/group_sizes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "data/check_limits.hpp"
#include "divgroup/error.hpp"
#include "divgroup/grouping.hpp"
#include "divgroup/limits.hpp"
#include "support/options.hpp"

namespace divgroup {

void check_group_count(std::size_t words, std::size_t groups) {
  check_word_count(words);
  if (groups == 0 || groups > words) {
    throw InputError(fmt::format(
        "cannot split {} words into {} groups; {}", words, groups,
        words == 0 ? "the input has no words"
                   : fmt::format("ask for 1 to {} groups with {}", words, option::kGroups.name())));
  }
}

void check_per_word(std::size_t per_word, std::size_t groups) {
  const std::size_t most = std::min(groups, limits::kPerWord);
  if (per_word >= 1 && per_word <= most) return;
  throw InputError(
      fmt::format("cannot give each word {} different groups out of {}; {} must be from 1 to {}",
                  per_word, groups, option::kPerWord.name(), most));
}

void check_group_ids(std::span<const std::uint32_t> group_of, std::size_t words,
                     std::size_t groups) {
  if (group_of.size() != words) {
    throw InputError(fmt::format("{} words but {} group ids", words, group_of.size()));
  }
  if (groups == 0 || groups > limits::kWords) {
    throw InputError(fmt::format("{} groups; there must be 1 to {}", groups, limits::kWords));
  }
  for (std::size_t word = 0; word < words; ++word) {
    if (group_of[word] >= groups && group_of[word] != kNoGroup) {
      throw InputError(fmt::format("word {} is in group {}, but there are only {} groups", word,
                                   group_of[word], groups));
    }
  }
}

std::vector<std::uint32_t> resolve_sizes(std::size_t words, std::size_t groups,
                                         std::span<const std::uint32_t> sizes) {
  if (sizes.empty()) {
    check_group_count(words, groups);
    std::vector<std::uint32_t> equal(groups, static_cast<std::uint32_t>(words / groups));
    for (std::size_t group = 0; group < words % groups; ++group) ++equal[group];
    return equal;
  }
  if (groups != 0 && groups != sizes.size()) {
    throw InputError(fmt::format("{} groups but {} sizes", groups, sizes.size()));
  }
  check_group_count(words, sizes.size());
  const std::uint64_t sum = std::accumulate(sizes.begin(), sizes.end(), std::uint64_t{0});
  if (sum != words) {
    throw InputError(fmt::format("the group sizes add up to {}, not to the {} words", sum, words));
  }
  if (std::ranges::min(sizes) == 0) throw InputError("a group size is 0; each must be at least 1");
  return {sizes.begin(), sizes.end()};
}

std::size_t count_groups(std::span<const std::uint32_t> group_of) {
  std::uint32_t groups = 0;
  for (const std::uint32_t group : group_of)
    groups = std::max(groups, group + 1);  // kNoGroup wraps
  return groups;
}

std::vector<std::uint32_t> sizes_of(std::span<const std::uint32_t> group_of, std::size_t groups) {
  std::vector<std::uint32_t> sizes(groups);
  for (const std::uint32_t group : group_of) {
    if (group != kNoGroup) ++sizes[group];
  }
  return sizes;
}

std::vector<std::uint32_t> cut_into_groups(std::span<const std::uint32_t> order,
                                           std::span<const std::uint32_t> sizes) {
  std::vector<std::uint32_t> group_of(order.size());
  for (std::uint32_t group = 0; group < sizes.size(); ++group) {
    for (const std::uint32_t word : order.first(sizes[group])) group_of[word] = group;
    order = order.subspan(sizes[group]);
  }
  return group_of;
}

}  // namespace divgroup
