#include <fmt/format.h>

#include <algorithm>

#include "data/directions.hpp"
#include "data/group_sizes.hpp"
#include "data/total_count.hpp"
#include "divgroup/entropy.hpp"
#include "divgroup/error.hpp"
#include "divgroup/evaluate.hpp"
#include "grouping/diverse/group_distance.hpp"
#include "grouping/entropy/measure.hpp"
#include "support/sort_by_count.hpp"

namespace divgroup {
namespace {

void check_rows(std::span<const std::uint32_t> group_of, std::size_t words, std::size_t per_word) {
  if (per_word == 0 || group_of.size() % per_word != 0 || group_of.size() / per_word != words) {
    throw InputError(
        fmt::format("{} words but {} group ids, at {} a word", words, group_of.size(), per_word));
  }
}

}  // namespace

CountedGrouping join_counts(const Grouping& grouping, const Vocabulary& vocabulary) {
  CountedGrouping joined = {.words = grouping.words(),
                            .counts = std::vector<std::uint64_t>(grouping.size()),
                            .group_of = {grouping.group_of().begin(), grouping.group_of().end()},
                            .per_word = grouping.per_word()};
  const std::vector<std::uint32_t> found = grouping.words().find_all(vocabulary.words());
  for (std::size_t word = 0; word < found.size(); ++word) {
    const std::uint64_t count = vocabulary.counts()[word];
    if (found[word] != kNoWord) {
      joined.counts[found[word]] = count;
      continue;
    }
    joined.words.push_back(vocabulary.words()[word]);
    joined.counts.push_back(count);
    joined.group_of.insert(joined.group_of.end(), joined.per_word, kNoGroup);
    joined.unknown_tokens += count;
  }
  return joined;
}

Balance evaluate_balance(std::span<const std::uint64_t> counts,
                         std::span<const std::uint32_t> group_of, std::size_t groups,
                         std::size_t per_word) {
  if (per_word != 1) {
    check_rows(group_of, counts.size(), per_word);
    std::vector<std::uint64_t> repeated;
    repeated.reserve(group_of.size());
    for (const std::uint64_t count : counts) repeated.insert(repeated.end(), per_word, count);
    return evaluate_balance(repeated, group_of, groups);
  }
  if (std::ranges::find(group_of, kNoGroup) != group_of.end()) {
    throw InputError("evaluate_balance: a word has no group");
  }
  Balance balance;
  balance.bound_bits = entropy_bound_bits(counts, std::min(groups, counts.size()));
  balance.loads = loads_of(counts, group_of, groups);
  balance.sizes = sizes_of(group_of, groups);
  balance.entropy_bits = entropy_of_loads(balance.loads, total_count(counts));
  return balance;
}

std::optional<double> mean_intra_distance(const Vectors& vectors,
                                          std::span<const std::uint32_t> group_of,
                                          std::size_t groups, std::size_t per_word) {
  if (per_word != 1) check_rows(group_of, vectors.size(), per_word);
  check_group_ids(group_of, vectors.size() * per_word, groups);
  const std::vector<std::uint32_t> by_group =
      indices_by_rising_count(std::vector<std::uint64_t>(group_of.begin(), group_of.end()));

  vectors.check_unchanged();
  std::vector<std::optional<double>> distances;
  std::vector<std::int64_t> sum(vectors.dimensions());
  const Directions directions = directions_of(vectors);
  std::vector<std::int32_t> room(vectors.stride());
  for (std::size_t at = 0; at < by_group.size() && group_of[by_group[at]] != kNoGroup;) {
    std::ranges::fill(sum, 0);
    double n = 0;
    for (const std::uint32_t group = group_of[by_group[at]];
         at < by_group.size() && group_of[by_group[at]] == group; ++at) {
      const std::size_t word = by_group[at] / per_word;
      if (vectors.is_missing(word)) continue;
      std::ranges::transform(sum, std::span(directions.of(word, room.data()), sum.size()),
                             sum.begin(), std::plus<>());
      ++n;
    }
    distances.push_back(group_distance(sum, n));
  }
  vectors.check_unchanged();
  return mean_of_known(distances);
}

}  // namespace divgroup
