#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "divgroup/grouping.hpp"

// The paper's definitions by brute force, sharing no code with the library.
namespace divgroup::test {

using CountList = std::vector<std::uint64_t>;
using GroupList = std::vector<std::uint32_t>;

inline long double plain_entropy(const CountList& counts, const GroupList& group_of,
                                 std::size_t groups) {
  const long double total = std::accumulate(counts.begin(), counts.end(), 0.0L);
  std::vector<long double> loads(groups);
  for (std::size_t word = 0; word < counts.size(); ++word) {
    if (group_of[word] != kNoGroup) loads[group_of[word]] += counts[word];
  }
  long double bits = 0;
  for (const long double load : loads)
    bits -= load > 0 ? load / total * std::log2(load / total) : 0;
  return bits;
}

inline long double best_possible_entropy(const CountList& counts, std::size_t groups) {
  GroupList group_of(counts.size());
  long double best = 0;
  for (std::size_t digit = 0; digit < counts.size();) {
    best = std::max(best, plain_entropy(counts, group_of, groups));
    for (digit = 0; digit < counts.size() && ++group_of[digit] == groups; ++digit)
      group_of[digit] = 0;
  }
  return best;
}

/// The gain when `word` goes to `group` and `other`, which may be the same word, to `other_group`.
inline long double plain_gain(const CountList& counts, const GroupList& before, std::size_t groups,
                              std::size_t word, std::uint32_t group, std::size_t other,
                              std::uint32_t other_group) {
  GroupList after = before;
  after[other] = other_group;
  after[word] = group;
  return plain_entropy(counts, after, groups) - plain_entropy(counts, before, groups);
}

/// Over moves and exchanges if `assigned`, and otherwise over adds and swaps.
inline long double best_plain_gain(const CountList& counts, const GroupList& group_of,
                                   std::size_t groups, bool assigned) {
  long double best = 0;
  for (std::size_t word = 0; word < counts.size(); ++word) {
    if ((group_of[word] != kNoGroup) != assigned || counts[word] == 0) continue;
    for (std::uint32_t group = 0; group < groups; ++group) {
      best = std::max(best, plain_gain(counts, group_of, groups, word, group, word, group));
      for (std::size_t other = 0; other < counts.size(); ++other) {
        if (assigned ? group_of[other] != group : group_of[other] == kNoGroup) continue;
        best = std::max(best,
                        plain_gain(counts, group_of, groups, word, group, other, group_of[word]));
      }
    }
  }
  return best;
}

inline GroupList plain_greedy(const CountList& counts, std::size_t groups) {
  GroupList words(counts.size());
  std::iota(words.begin(), words.end(), 0);
  std::ranges::stable_sort(words, [&](auto a, auto b) { return counts[a] > counts[b]; });
  CountList loads(groups);
  GroupList group_of(counts.size(), kNoGroup);
  for (const std::uint32_t word : words) {
    if (counts[word] == 0) break;
    group_of[word] = static_cast<std::uint32_t>(std::ranges::min_element(loads) - loads.begin());
    loads[group_of[word]] += counts[word];
  }
  return group_of;
}

}  // namespace divgroup::test
