#include "data/pair_counter.hpp"

namespace divgroup {

void PairCounter::add(std::span<const std::uint32_t> ids) {
  constexpr std::uint64_t kBlankLine = std::uint64_t{kLineEdge} << 32 | kLineEdge;
  const auto key_at = [&](std::size_t i) {
    return std::uint64_t{i == 0 ? previous_ : ids[i - 1]} << 32 | ids[i];
  };
  look_up_all(
      ids.size(), [&](std::size_t i) { return table_.prefetch(scramble(key_at(i))); },
      [&](std::size_t i, std::uint64_t hash) {
        const std::uint64_t key = key_at(i);
        if (key == kBlankLine) return;
        Slot& slot = table_.find(hash, [&](const Slot& other) { return other.key == key; });
        if (slot.is_free()) return table_.put(slot, {key, 1});
        ++slot.count;
      });
  if (!ids.empty()) previous_ = ids.back();
}

std::vector<NeighbourPair> PairCounter::pairs(std::span<const std::uint32_t> new_ids) const {
  const auto renamed = [&](std::uint64_t half) {
    const auto id = static_cast<std::uint32_t>(half);
    return id == kLineEdge || new_ids.empty() ? id : new_ids[id];
  };
  std::vector<NeighbourPair> pairs;
  pairs.reserve(table_.size());
  advise_huge_pages(pairs.data(), table_.size() * sizeof(NeighbourPair));
  for (const Slot& slot : table_.slots()) {
    if (!slot.is_free()) pairs.push_back({renamed(slot.key >> 32), renamed(slot.key), slot.count});
  }
  return pairs;
}

}  // namespace divgroup
