#include "sampling/farthest_first/copies.hpp"

#include <algorithm>

#include "support/hash_table.hpp"

namespace divgroup {
namespace {

/// Pairs each point with the first that has its fingerprint.
std::vector<Pair> likely_copies(std::span<const std::uint64_t> fingerprints,
                                const Standings& standings) {
  struct Slot {
    std::uint32_t position = kNone;

    [[nodiscard]] bool is_free() const { return position == kNone; }
  };
  HashTable<Slot> firsts(fingerprints.size());
  std::vector<Pair> pairs;
  look_up_all(
      fingerprints.size(), [&](std::size_t at) { return firsts.prefetch(fingerprints[at]); },
      [&](std::size_t at, std::uint64_t hash) {
        if (standings.gaps[at] == kNoGap) return;
        const auto position = static_cast<std::uint32_t>(at);
        Slot& first =
            firsts.find(hash, [&](Slot slot) { return fingerprints[slot.position] == hash; });
        if (!first.is_free()) return pairs.push_back({first.position, position});
        first.position = position;
      });
  return pairs;
}

}  // namespace

Copies::Copies(Multiplier& multiplier, Standings& standings) : has_copies_(standings.gaps.size()) {
  std::vector<Pair> pairs;
  for (const auto [a, b] : likely_copies(multiplier.fingerprints(), standings)) {
    pairs.insert(pairs.end(), {{a, b}, {a, a}, {b, b}});
  }
  const std::vector<Gap> gaps = multiplier.measure(pairs);
  for (std::size_t i = 0; i < pairs.size(); i += 3) {
    // Under both metrics, |a - b|^2 = gap(a, b) - (gap(a, a) + gap(b, b)) / 2.
    if (gaps[i] != gaps[i + 1] || gaps[i] != gaps[i + 2]) continue;
    copies_.push_back({pairs[i].a, pairs[i].b, gaps[i]});
    has_copies_[pairs[i].a] = true;
    standings.gaps[pairs[i].b] = kNoGap;
  }
  std::ranges::stable_sort(copies_, {}, &Copy::original);
}

void Copies::release(Standing original, std::uint32_t owner, std::uint32_t rank) {
  if (!has_copies_[original.position]) return;
  const auto copies = std::ranges::equal_range(copies_, original.position, {}, &Copy::original);
  const Copy& first = copies.front();
  for (Copy& copy : copies) copy.owner = first.own_gap < original.gap ? rank : owner;
  waiting_.push({{std::min(first.own_gap, original.gap), first.position},
                 static_cast<std::size_t>(&first - copies_.data())});
}

std::optional<Standing> Copies::next_ahead_of(Standing other) {
  if (waiting_.empty() || !ahead(waiting_.top().standing, other)) return std::nullopt;
  const auto [standing, index] = waiting_.top();
  waiting_.pop();
  if (index + 1 < copies_.size() && copies_[index + 1].original == copies_[index].original) {
    waiting_.push({{standing.gap, copies_[index + 1].position}, index + 1});
  }
  return standing;
}

void Copies::assign(Standings& standings) const {
  for (const Copy& copy : copies_) {
    standings.owners[copy.position] =
        copy.owner != kNone ? copy.owner : standings.owners[copy.original];
  }
}

}  // namespace divgroup
