#pragma once

#include <xxhash.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "divgroup/words.hpp"
#include "support/hash_table.hpp"

namespace divgroup {

/// XXH3, whose values are fixed for good and the same on every platform.
inline std::uint64_t hash_word(std::string_view word) {
  return XXH3_64bits(word.data(), word.size());
}

/// A word and the half of its hash that a WordIndex uses.
struct HashedWord {
  HashedWord() = default;
  HashedWord(std::string_view word, std::uint64_t hash)
      : data(word.data()),
        size(static_cast<std::uint32_t>(word.size())),
        tag(static_cast<std::uint32_t>(hash)) {}
  explicit HashedWord(std::string_view word) : HashedWord(word, hash_word(word)) {}

  [[nodiscard]] std::string_view word() const { return {data, size}; }

  const char* data = nullptr;
  std::uint32_t size = 0;
  std::uint32_t tag = 0;
};

/// Finds words in a WordList. It holds indices, not words, so each call is given the list.
class WordIndex {
 public:
  WordIndex() = default;

  /// Indexes the first occurrence of every word in the list.
  explicit WordIndex(const WordList& words);

  /// The word's index, or kNoWord.
  [[nodiscard]] std::uint32_t find(const WordList& words, const HashedWord& word) const {
    return table_.find(word.tag, Holds{words, word}).index;
  }
  [[nodiscard]] std::uint32_t find(const WordList& words, std::string_view word) const {
    return find(words, HashedWord(word));
  }

  /// The word's index, after appending it to the list if it was not there.
  std::uint32_t find_or_append(WordList& words, const HashedWord& word) {
    Slot& slot = table_.find(word.tag, Holds{words, word});
    return slot.is_free() ? append(words, word, slot) : slot.index;
  }
  std::uint32_t find_or_append(WordList& words, std::string_view word) {
    return find_or_append(words, HashedWord(word));
  }

  /// The same for many words, which is several times as fast: their cache misses overlap.
  void find_all(const WordList& words, std::span<const HashedWord> batch,
                std::vector<std::uint32_t>& indices) const;
  void find_or_append_all(WordList& words, std::span<const HashedWord> batch,
                          std::vector<std::uint32_t>& indices);

  void reserve(std::size_t words) { table_.reserve(words); }

 private:
  struct Slot {
    std::uint32_t tag = 0;
    std::uint32_t index = kNoWord;

    [[nodiscard]] bool is_free() const { return index == kNoWord; }
    [[nodiscard]] std::uint64_t hash() const { return tag; }
  };

  struct Holds {
    const WordList& words;
    const HashedWord& word;

    bool operator()(Slot slot) const {
      return slot.tag == word.tag && words[slot.index] == word.word();
    }
  };

  template <class Find>
  void for_each_prefetched(const WordList& words, std::span<const HashedWord> batch,
                           std::vector<std::uint32_t>& indices, const Find& find_one) const;

  std::uint32_t append(WordList& words, const HashedWord& word, Slot& free_slot);

  HashTable<Slot> table_;
};

}  // namespace divgroup
