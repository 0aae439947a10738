#pragma once

#include <xxhash.h>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "divgroup/words.hpp"

namespace divgroup {

/// XXH3, whose values are fixed for good and the same on every platform.
inline std::uint64_t hash_word(std::string_view word) {
  return XXH3_64bits(word.data(), word.size());
}

/// Finds words in a WordList. It holds indices, not words, so each call is given the list.
class WordIndex {
 public:
  WordIndex() = default;

  /// Indexes the first occurrence of every word in the list.
  explicit WordIndex(const WordList& words);

  /// The word's index, or kNoWord.
  [[nodiscard]] std::uint32_t find(const WordList& words, std::string_view word) const {
    return slots_[probe(words, word, tag_of(word))].index;
  }

  /// The word's index, after appending it to the list if it was not there.
  std::uint32_t find_or_append(WordList& words, std::string_view word);

 private:
  struct Slot {
    std::uint32_t tag = 0;
    std::uint32_t index = kNoWord;
  };

  static std::uint32_t tag_of(std::string_view word) {
    return static_cast<std::uint32_t>(hash_word(word));
  }

  /// The slot that holds the word, or the free one where it belongs.
  [[nodiscard]] std::size_t probe(const WordList& words, std::string_view word,
                                  std::uint32_t tag) const {
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t at = tag & mask;; at = (at + 1) & mask) {
      const Slot slot = slots_[at];
      if (slot.index == kNoWord || (slot.tag == tag && words[slot.index] == word)) return at;
    }
  }

  void reserve(std::size_t words);

  std::vector<Slot> slots_ = std::vector<Slot>(16);  // a power of two, at most half full
};

}  // namespace divgroup
