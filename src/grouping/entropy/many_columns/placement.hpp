#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "divgroup/grouping.hpp"
#include "grouping/entropy/many_columns/chooser.hpp"
#include "support/scramble.hpp"

namespace divgroup {

/// The groups of each word, complete or not.
class Placement {
 public:
  Placement(std::size_t words, std::size_t groups, std::size_t per_word)
      : per_word_(per_word), group_of_(words * per_word, kNoGroup), sizes_(groups) {}

  [[nodiscard]] std::size_t per_word() const { return per_word_; }
  [[nodiscard]] std::span<const std::uint32_t> sizes() const { return sizes_; }
  [[nodiscard]] std::span<const std::uint32_t> groups_of(std::size_t word) const {
    return std::span(group_of_).subspan(word * per_word_, per_word_);
  }
  [[nodiscard]] bool has(std::size_t word, std::uint32_t group) const {
    return std::ranges::count(groups_of(word), group) > 0;
  }

  void place(std::size_t word, std::span<const std::uint32_t> groups) {
    std::ranges::copy(groups, &group_of_[word * per_word_]);
    for (const std::uint32_t group : groups) ++sizes_[group];
  }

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

/// Calls `visit(word, row)` for each word in turn, with the chooser at its row. `row_of(word)`
/// gives that. Words in a run of equal rows share the chooser's work.
template <class RowOf, class Visit>
void visit_rows(std::span<const std::uint32_t> words, const RowOf& row_of, Chooser& chooser,
                const Tick& tick, const Visit& visit) {
  std::vector<CountRow> rows;
  std::vector<std::size_t> ends;
  const std::size_t most_words = 4 * chooser.batch();  // more would leave no bound of any use
  for (std::size_t at = 0; at < words.size();) {
    tick(at, words.size());
    rows.clear();
    ends.clear();
    for (std::size_t end = at;
         end < words.size() && rows.size() < chooser.batch() && end < at + most_words;) {
      rows.push_back(row_of(words[end]));
      ++end;
      while (end < words.size() && std::ranges::equal(row_of(words[end]), rows.back())) ++end;
      ends.push_back(end);
    }
    chooser.announce(rows);
    for (std::size_t run = 0; run < rows.size(); ++run) {
      chooser.begin_row(run);
      for (; at < ends[run]; ++at) {
        visit(words[at], rows[run]);
        if (at % (1 << 16) == 0) tick(at, words.size());
      }
    }
  }
}

}  // namespace divgroup
