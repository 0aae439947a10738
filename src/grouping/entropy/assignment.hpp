#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "divgroup/grouping.hpp"

namespace divgroup {

/// What the entropy search works on.
struct Counts {
  std::span<const std::uint64_t> of_word;
  std::vector<std::uint32_t> heaviest_first;  ///< All words; the lowest first among equals.
  std::uint64_t total = 0;
};

/// A grouping under construction.
struct Assignment {
  std::vector<std::uint32_t> group_of;  ///< For each word; it may be kNoGroup.
  std::vector<std::uint64_t> loads;     ///< For each group.

  /// Puts a word of this count into `group`, which may be kNoGroup.
  void put(std::uint32_t word, std::uint64_t count, std::uint32_t group) {
    if (group_of[word] != kNoGroup) loads[group_of[word]] -= count;
    if (group != kNoGroup) loads[group] += count;
    group_of[word] = group;
  }
};

}  // namespace divgroup
