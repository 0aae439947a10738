#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "divgroup/export.hpp"

namespace divgroup {

/// Stands where a word has no index.
inline constexpr std::uint32_t kNoWord = std::numeric_limits<std::uint32_t>::max();

/// A sequence of words in one block of memory. A word is any string of bytes.
class DIVGROUP_API WordList {
 public:
  WordList() = default;

  /// Adopts words laid end to end: word i stops at `ends[i]`, and the last stops with `bytes`.
  WordList(std::string bytes, std::vector<std::size_t> ends);

  /// The words 0, 1, 2 and so on, which name token ids or rows.
  static WordList numerals(std::size_t size);

  /// Throws InputError past limits::kWordBytes or limits::kWords.
  void push_back(std::string_view word);

  [[nodiscard]] std::size_t size() const { return ends_.size(); }
  [[nodiscard]] bool empty() const { return ends_.empty(); }

  /// Whether the list is as numerals() made it.
  [[nodiscard]] bool is_numerals() const { return numerals_ > 0 && numerals_ == size(); }

  /// The view lasts until the list changes.
  [[nodiscard]] std::string_view operator[](std::size_t index) const& {
    const std::size_t begin = index == 0 ? 0 : ends_[index - 1];
    return {bytes_.data() + begin, ends_[index] - begin};
  }
  [[nodiscard]] std::string operator[](std::size_t index) const&& {
    return std::string((*this)[index]);
  }

  /// For each of `words`, the index of its first occurrence in this list, or kNoWord.
  [[nodiscard]] std::vector<std::uint32_t> find_all(const WordList& words) const;

  /// The index of a word that the caller's `option` names. It is an InputError if there is none.
  [[nodiscard]] std::uint32_t index_of(std::string_view word, std::string_view option) const;

  [[nodiscard]] bool starts_with(const WordList& other) const {
    return other.size() <= size() &&
           std::equal(other.ends_.begin(), other.ends_.end(), ends_.begin()) &&
           bytes_.starts_with(other.bytes_);
  }

  bool operator==(const WordList& other) const {
    return bytes_ == other.bytes_ && ends_ == other.ends_;
  }

 private:
  std::string bytes_;
  std::vector<std::size_t> ends_;
  std::size_t numerals_ = 0;
};

/// Whether at least half of the words are decimal numbers, as in a corpus of token ids.
DIVGROUP_API bool are_token_ids(const WordList& words);

}  // namespace divgroup
