#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "divgroup/vocabulary.hpp"
#include "support/large_vector.hpp"

namespace divgroup {

/// Counts the pairs of neighbours in lines of ids.
class PairCounter {
 public:
  /// Takes the next ids, with kLineEdge after each line. A line may go on in the next call, and a
  /// blank one has no pair.
  void add(std::span<const std::uint32_t> ids);

  /// The pairs in no order, with `new_ids[id]` for each id.
  [[nodiscard]] std::vector<NeighbourPair> pairs(std::span<const std::uint32_t> new_ids) const;

 private:
  struct Slot {
    std::uint64_t key;
    std::uint64_t count;  ///< 0 in a free slot.
  };

  [[nodiscard]] std::size_t home_of(std::uint64_t key) const {
    return (key ^ key >> 29) * 0x9e3779b97f4a7c15 >> shift_;
  }
  void count(std::uint64_t key, std::uint64_t times);
  void make_room(std::size_t more);

  LargeVector<Slot> slots_ = LargeVector<Slot>(16, Slot{});  // at most three quarters full
  int shift_ = 60;
  std::size_t used_ = 0;
  std::uint32_t previous_ = kLineEdge;
};

}  // namespace divgroup
