#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "divgroup/grouping.hpp"
#include "grouping/entropy/many_columns/chooser.hpp"
#include "support/prefetch.hpp"
#include "support/scramble.hpp"

namespace divgroup {

/// The groups of each word, complete or not.
class Placement {
 public:
  Placement(std::size_t words, std::size_t groups, std::size_t per_word)
      : per_word_(per_word),
        group_of_(large_container<std::vector<std::uint32_t>>(words * per_word)),
        sizes_(groups) {
    std::ranges::fill(group_of_, kNoGroup);
  }

  [[nodiscard]] std::size_t per_word() const { return per_word_; }
  [[nodiscard]] std::span<const std::uint32_t> sizes() const { return sizes_; }
  [[nodiscard]] std::span<const std::uint32_t> groups_of(std::size_t word) const {
    return std::span(group_of_).subspan(word * per_word_, per_word_);
  }
  [[nodiscard]] bool has(std::size_t word, std::uint32_t group) const {
    return std::ranges::count(groups_of(word), group) > 0;
  }

  void place(std::size_t word, std::span<const std::uint32_t> groups) {
    std::uint32_t* own = &group_of_[word * per_word_];
    for (const std::uint32_t group : groups) ++sizes_[*own++ = group];
  }

  void prefetch(std::size_t word) const { divgroup::prefetch(&group_of_[word * per_word_], 1); }

  void add_fixed_word(std::uint32_t group) { ++sizes_[group]; }

  void move(std::size_t word, std::uint32_t from, std::uint32_t to) {
    std::ranges::replace(std::span(group_of_).subspan(word * per_word_, per_word_), from, to);
    --sizes_[from];
    ++sizes_[to];
  }

  /// The lowest group without a word, or kNoGroup. No group that has had one becomes empty again.
  std::uint32_t first_empty(std::uint32_t from = 0) {
    while (searched_ < sizes_.size() && sizes_[searched_] > 0) ++searched_;
    for (from = std::max(from, searched_); from < sizes_.size(); ++from) {
      if (sizes_[from] == 0) return from;
    }
    return kNoGroup;
  }

  std::vector<std::uint32_t> release() && { return std::move(group_of_); }

 private:
  std::size_t per_word_;
  std::vector<std::uint32_t> group_of_;
  std::vector<std::uint32_t> sizes_;
  std::uint32_t searched_ = 0;
};

}  // namespace divgroup
