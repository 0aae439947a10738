#include "data/pair_counter.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace divgroup {

inline void PairCounter::count(std::uint64_t key, std::uint64_t times) {
  std::size_t at = home_of(key);
  while (slots_[at].count != 0 && slots_[at].key != key) at = (at + 1) & (slots_.size() - 1);
  used_ += slots_[at].count == 0 ? 1 : 0;
  slots_[at] = {key, slots_[at].count + times};
}

// The hash's high bits are the home, so the old slots are moved in order.
void PairCounter::make_room(std::size_t more) {
  while (4 * (used_ + more) > 3 * slots_.size()) {
    const LargeVector<Slot> old =
        std::exchange(slots_, LargeVector<Slot>(2 * slots_.size(), Slot{}));
    --shift_;
    used_ = 0;
    for (const Slot& slot : old) {
      if (slot.count != 0) count(slot.key, slot.count);
    }
  }
}

void PairCounter::add(std::span<const std::uint32_t> ids) {
  std::array<std::uint64_t, 64> keys = {};  // their cache misses overlap
  while (!ids.empty()) {
    const std::span<const std::uint32_t> piece = ids.first(std::min(ids.size(), keys.size()));
    ids = ids.subspan(piece.size());
    make_room(piece.size());
    std::size_t size = 0;
    for (const std::uint32_t id : piece) {
      keys[size] = std::uint64_t{previous_} << 32 | id;
      __builtin_prefetch(&slots_[home_of(keys[size])]);
      size += std::exchange(previous_, id) != kLineEdge || id != kLineEdge ? 1 : 0;
    }
    for (const std::uint64_t key : std::span(keys).first(size)) count(key, 1);
  }
}

std::vector<NeighbourPair> PairCounter::pairs(std::span<const std::uint32_t> new_ids) const {
  const auto renamed = [&](std::uint64_t half) {
    const auto id = static_cast<std::uint32_t>(half);
    return id == kLineEdge ? kLineEdge : new_ids[id];
  };
  std::vector<NeighbourPair> pairs;
  pairs.reserve(used_);
  advise_huge_pages(pairs.data(), used_ * sizeof(NeighbourPair));
  for (const Slot& slot : slots_) {
    if (slot.count != 0) pairs.push_back({renamed(slot.key >> 32), renamed(slot.key), slot.count});
  }
  return pairs;
}

}  // namespace divgroup
