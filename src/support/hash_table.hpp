#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "support/large_vector.hpp"
#include "support/rounding.hpp"

namespace divgroup {

/// Open addressing with linear probing, from the low bits of a hash. Nothing is ever erased.
/// A Slot has is_free(), which is true of a new one, and hash() if the table is to grow.
template <class Slot, std::size_t kMostPercentFull = 50>
class HashTable {
 public:
  explicit HashTable(std::size_t entries = 8)
      : slots_(slots_for(entries)), mask_(slots_.size() - 1) {}

  /// The first slot for this hash that `matches`, or the free one where it would go. A caller that
  /// has made room may fill that itself, in place of put().
  template <class Matches>
  [[nodiscard]] const Slot& find(std::uint64_t hash, const Matches& matches) const {
    while (!home(hash).is_free() && !matches(home(hash))) ++hash;
    return home(hash);
  }
  template <class Matches>
  [[nodiscard]] Slot& find(std::uint64_t hash, const Matches& matches) {
    return const_cast<Slot&>(std::as_const(*this).find(hash, matches));
  }

  /// Fills the free slot that find() gave, or grows first if the table is full.
  void put(Slot& free_slot, Slot slot) {
    if (100 * (size_ + 1) <= kMostPercentFull * (mask_ + 1)) {
      free_slot = slot;
    } else {
      reserve(size_ + 1);
      place(slot);
    }
    ++size_;
  }

  [[gnu::noinline]] void reserve(std::size_t entries) {
    if (slots_for(entries) <= slots_.size()) return;
    const LargeVector<Slot> old = std::exchange(slots_, LargeVector<Slot>(slots_for(entries)));
    mask_ = slots_.size() - 1;
    for (const Slot& slot : old) {
      if (!slot.is_free()) place(slot);
    }
  }

  /// Where find() starts.
  [[nodiscard]] const Slot& home(std::uint64_t hash) const { return slots_[hash & mask_]; }

  /// Starts to fetch home(hash), and returns the hash.
  [[gnu::always_inline]] std::uint64_t prefetch(std::uint64_t hash) const {
    __builtin_prefetch(&home(hash));
    return hash;
  }

  /// The number of calls of put().
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Free ones included.
  [[nodiscard]] std::span<const Slot> slots() const { return slots_; }

 private:
  static std::size_t slots_for(std::size_t entries) {
    return std::bit_ceil(divide_up(100 * entries, kMostPercentFull));
  }

  void place(const Slot& slot) {
    find(slot.hash(), [](const Slot&) { return false; }) = slot;
  }

  LargeVector<Slot> slots_;
  std::size_t mask_;
  std::size_t size_ = 0;
};

/// Calls `look_up(i, prefetch(i))` for each i below `size`, in order. The prefetches run ahead, so
/// that their cache misses overlap, which is several times as fast on a large table.
template <class Prefetch, class LookUp>
void look_up_all(std::size_t size, const Prefetch& prefetch, const LookUp& look_up) {
  std::array<std::uint64_t, 32> hashes = {};
  for (std::size_t i = 0; i < std::min(size, hashes.size()); ++i) hashes[i] = prefetch(i);
  for (std::size_t i = 0; i < size; ++i) {
    const std::uint64_t hash = hashes[i % hashes.size()];
    if (i + hashes.size() < size) hashes[i % hashes.size()] = prefetch(i + hashes.size());
    look_up(i, hash);
  }
}

}  // namespace divgroup
