#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "support/hash_table.hpp"
#include "support/scramble.hpp"

namespace divgroup {

/// Counts the different keys of N ids. It is many small tables, so that growing one takes little
/// memory, and never keeps a caller long from its check for an interrupt.
template <std::size_t N>
class DistinctKeys {
 public:
  using Key = std::array<std::uint32_t, N>;

  void add(std::span<const Key> keys) {
    const auto prefetch = [&](std::size_t i) {
      const std::uint64_t hash = Slot{keys[i]}.hash();
      return table_of(hash).prefetch(hash);
    };
    look_up_all(keys.size(), prefetch, [&](std::size_t i, std::uint64_t hash) {
      Slot& slot = table_of(hash).find(hash, [&](const Slot& other) { return other.is(keys[i]); });
      if (Slot{keys[i]}.is_free()) {
        has_zeros_ = true;
      } else if (slot.is_free()) {
        table_of(hash).put(slot, {keys[i]});
      }
    });
  }

  [[nodiscard]] std::uint64_t count() const {
    std::uint64_t count = has_zeros_ ? 1 : 0;
    for (const Table& table : tables_) count += table.size();
    return count;
  }

 private:
  struct Slot {
    Key key = {};

    /// An array's own == calls memcmp, which doubles the time.
    [[nodiscard]] bool is(const Key& other) const {
      std::uint32_t difference = 0;
      for (std::size_t at = 0; at < N; ++at) difference |= key[at] ^ other[at];
      return difference == 0;
    }
    [[nodiscard]] bool is_free() const { return is({}); }
    [[nodiscard]] std::uint64_t hash() const {
      std::uint64_t hash = 0;
      for (const std::uint32_t id : key) hash = scramble(hash ^ id);
      return hash;
    }
  };
  using Table = HashTable<Slot, 75>;

  static constexpr int kTableBits = 5;

  Table& table_of(std::uint64_t hash) { return tables_[hash >> (64 - kTableBits)]; }

  std::vector<Table> tables_ = std::vector<Table>(1 << kTableBits);
  bool has_zeros_ = false;
};

}  // namespace divgroup
