#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "divgroup/export.hpp"
#include "divgroup/values.hpp"
#include "divgroup/words.hpp"

namespace divgroup {

/// Stands where a word is in no group.
inline constexpr std::uint32_t kNoGroup = std::numeric_limits<std::uint32_t>::max();

/// Distinct words, each with its group, or with the same number of different ones: what a grouping
/// file holds.
class DIVGROUP_API Grouping {
 public:
  Grouping() = default;

  /// The words must be distinct. `group_of` has `per_word` ids for each word in turn. Ids stay as
  /// they are, so groups may be empty; kNoGroup takes the id after the highest. Throws InputError
  /// if a word has an id twice, or if there would be 2^24 more groups than ids.
  Grouping(WordList words, std::vector<std::uint32_t> group_of, std::size_t per_word = 1);

  [[nodiscard]] std::size_t size() const { return words_.size(); }
  [[nodiscard]] std::size_t groups() const { return groups_; }  ///< The highest id, plus one.
  [[nodiscard]] std::size_t per_word() const { return per_word_; }
  [[nodiscard]] const WordList& words() const& { return words_; }
  [[nodiscard]] WordList words() const&& { return words_; }

  /// per_word() ids for each word in turn.
  [[nodiscard]] std::span<const std::uint32_t> group_of() const& { return group_of_; }
  [[nodiscard]] Values<std::uint32_t> group_of() const&& {
    return Values<std::uint32_t>::copy_of(group_of());
  }
  [[nodiscard]] std::span<const std::uint32_t> groups_of(std::size_t word) const& {
    return group_of().subspan(word * per_word_, per_word_);
  }
  [[nodiscard]] Values<std::uint32_t> groups_of(std::size_t word) const&& {
    return Values<std::uint32_t>::copy_of(groups_of(word));
  }

  /// Joins by word: the per_word() groups of each of `words`, or kNoGroup in their place.
  [[nodiscard]] std::vector<std::uint32_t> groups_for(const WordList& words) const;

  bool operator==(const Grouping&) const = default;

 private:
  WordList words_;
  std::vector<std::uint32_t> group_of_;
  std::size_t groups_ = 0;
  std::size_t per_word_ = 1;
};

}  // namespace divgroup
