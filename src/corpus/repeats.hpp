#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "corpus/tokens.hpp"
#include "support/large_vector.hpp"

namespace divgroup {

/// Folds the tokens of a chunk that are the same word into one entry, so that the large tables are
/// asked once for it. A small cache finds the repeats: a long or evicted word gets several entries.
class Repeats {
 public:
  /// The tokens must outlive the entries. Memory is reused from call to call.
  void find(const Tokens& tokens);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string_view word(std::size_t entry) const {
    return (*tokens_)[first_token_[entry]];
  }
  [[nodiscard]] std::uint32_t times(std::size_t entry) const { return times_[entry]; }
  [[nodiscard]] std::uint32_t entry_of(std::size_t token) const { return entry_of_[token]; }

 private:
  /// Up to 15 bytes, padded with zeros, and their number.
  struct Key {
    std::uint64_t low;
    std::uint64_t high;
  };

  const Tokens* tokens_ = nullptr;
  std::size_t size_ = 0;
  LargeVector<std::uint32_t> cache_;  // the last entry with each hash
  LargeVector<Key> keys_;
  LargeVector<std::uint32_t> first_token_;
  LargeVector<std::uint32_t> times_;
  LargeVector<std::uint32_t> entry_of_;
};

}  // namespace divgroup
