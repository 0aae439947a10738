#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "divgroup/vocabulary.hpp"
#include "support/hash_table.hpp"
#include "support/scramble.hpp"

namespace divgroup {

/// Counts the pairs of neighbours in lines of ids.
class PairCounter {
 public:
  /// Takes the next ids, with kLineEdge after each line. A line may go on in the next call, and a
  /// blank one has no pair.
  void add(std::span<const std::uint32_t> ids);

  /// The pairs in no order, with `new_ids[id]` for each id if those are given.
  [[nodiscard]] std::vector<NeighbourPair> pairs(std::span<const std::uint32_t> new_ids = {}) const;

 private:
  struct Slot {
    std::uint64_t key = 0;
    std::uint64_t count = 0;

    [[nodiscard]] bool is_free() const { return count == 0; }
    [[nodiscard]] std::uint64_t hash() const { return scramble(key); }
  };

  HashTable<Slot, 75> table_;
  std::uint32_t previous_ = kLineEdge;
};

}  // namespace divgroup
