#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "support/large_vector.hpp"
#include "support/scramble.hpp"

namespace divgroup {

/// Counts the different keys of N ids. It is many small tables, so that growing one takes little
/// memory, and never keeps a caller long from its check for an interrupt.
template <std::size_t N>
class DistinctKeys {
 public:
  using Key = std::array<std::uint32_t, N>;

  void add(std::span<const Key> keys) {
    constexpr std::size_t kAhead = 16;
    for (std::size_t at = 0; at < keys.size(); ++at) {
      if (at + kAhead < keys.size()) {
        const std::uint64_t hash = hash_of(keys[at + kAhead]);
        __builtin_prefetch(tables_[hash % kTables].home(hash));
      }
      if (same(keys[at], {})) {
        has_zeros_ = true;
      } else {
        const std::uint64_t hash = hash_of(keys[at]);
        tables_[hash % kTables].add(keys[at], hash);
      }
    }
  }

  [[nodiscard]] std::uint64_t count() const {
    std::uint64_t count = has_zeros_ ? 1 : 0;
    for (const Table& table : tables_) count += table.used;
    return count;
  }

 private:
  static constexpr std::size_t kTables = 32;

  /// An array's own == calls memcmp, which doubles the time.
  static bool same(const Key& a, const Key& b) {
    std::uint32_t difference = 0;
    for (std::size_t at = 0; at < N; ++at) difference |= a[at] ^ b[at];
    return difference == 0;
  }

  static std::uint64_t hash_of(const Key& key) {
    std::uint64_t hash = 0;
    for (const std::uint32_t id : key) hash = scramble(hash ^ id);
    return hash;
  }

  struct Table {
    LargeVector<Key> slots = LargeVector<Key>(16, Key{});  // zeros in a free one
    int shift = 60;
    std::size_t used = 0;

    Key* home(std::uint64_t hash) { return &slots[hash >> shift]; }

    Key& place_of(const Key& key, std::uint64_t hash) {
      std::size_t at = hash >> shift;
      while (!same(slots[at], {}) && !same(slots[at], key)) at = (at + 1) & (slots.size() - 1);
      return slots[at];
    }

    void add(const Key& key, std::uint64_t hash) {
      if (same(std::exchange(place_of(key, hash), key), key) || 4 * ++used <= 3 * slots.size())
        return;
      --shift;
      for (const Key& old : std::exchange(slots, LargeVector<Key>(2 * slots.size(), Key{}))) {
        if (!same(old, {})) place_of(old, hash_of(old)) = old;
      }
    }
  };

  std::vector<Table> tables_ = std::vector<Table>(kTables);
  bool has_zeros_ = false;
};

}  // namespace divgroup
