#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "data/tokens.hpp"
#include "data/word_index.hpp"
#include "support/large_vector.hpp"

namespace divgroup {

/// Folds the tokens of a chunk that are the same word into one entry, so that the large tables are
/// asked once for it. A small cache finds the repeats: a long or evicted word gets several entries.
class Repeats {
 public:
  /// The tokens must outlive the entries. Memory is reused from call to call.
  void find(const Tokens& tokens);

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] std::string_view word(std::size_t entry) const {
    return (*tokens_)[entries_[entry].token];
  }
  [[nodiscard]] std::uint32_t times(std::size_t entry) const { return entries_[entry].times; }
  [[nodiscard]] std::uint32_t entry_of(std::size_t token) const { return entry_of_[token]; }

  /// Hashes the word of each entry. Valid until the next call.
  std::span<const HashedWord> hash_words();

 private:
  /// Up to 15 bytes, padded with zeros, and their number.
  struct Key {
    std::uint64_t low;
    std::uint64_t high;
  };

  struct Entry {
    std::uint32_t token;
    std::uint32_t times;
  };

  static Key key_of(std::string_view word, const char* text_end);

  const Tokens* tokens_ = nullptr;
  LargeVector<Key> cached_keys_;  // the last word with each hash, and its entry
  LargeVector<std::uint32_t> cached_entries_;
  LargeVector<Entry> entries_;
  LargeVector<std::uint32_t> entry_of_;
  std::vector<HashedWord> hashed_;
};

}  // namespace divgroup
