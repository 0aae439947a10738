#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "divgroup/export.hpp"
#include "divgroup/words.hpp"

namespace divgroup {

/// Stands where a word is in no group.
inline constexpr std::uint32_t kNoGroup = std::numeric_limits<std::uint32_t>::max();

/// Distinct words, each with its group: what a grouping file holds.
class DIVGROUP_API Grouping {
 public:
  Grouping() = default;

  /// The words must be distinct. Throws InputError unless each has one id, the ids are 0..C-1, and
  /// no group is empty.
  Grouping(WordList words, std::vector<std::uint32_t> group_of);

  [[nodiscard]] std::size_t size() const { return group_of_.size(); }
  [[nodiscard]] std::size_t groups() const { return groups_; }
  [[nodiscard]] const WordList& words() const { return words_; }
  [[nodiscard]] std::span<const std::uint32_t> group_of() const { return group_of_; }

  /// Joins by word: the group of each of `words`, or kNoGroup.
  [[nodiscard]] std::vector<std::uint32_t> groups_for(const WordList& words) const;

  bool operator==(const Grouping&) const = default;

 private:
  WordList words_;
  std::vector<std::uint32_t> group_of_;
  std::size_t groups_ = 0;
};

}  // namespace divgroup
