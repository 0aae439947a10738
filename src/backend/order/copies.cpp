#include "backend/order/copies.hpp"

#include <algorithm>
#include <bit>

namespace divgroup {
namespace {

/// Pairs each point with the first that has its fingerprint.
std::vector<Pair> likely_copies(std::span<const std::uint64_t> fingerprints,
                                const Standings& standings) {
  constexpr std::size_t kLookAhead = 16;
  LargeVector<std::uint32_t> table(std::bit_ceil(2 * fingerprints.size()), kNone);
  const std::size_t mask = table.size() - 1;
  std::vector<Pair> pairs;
  for (std::uint32_t position = 0; position < fingerprints.size(); ++position) {
    if (position + kLookAhead < fingerprints.size()) {
      __builtin_prefetch(&table[fingerprints[position + kLookAhead] & mask]);
    }
    if (standings.gaps[position] == kNoGap) continue;
    std::size_t at = fingerprints[position] & mask;
    while (table[at] != kNone && fingerprints[table[at]] != fingerprints[position]) {
      at = (at + 1) & mask;
    }
    if (table[at] == kNone) {
      table[at] = position;
    } else {
      pairs.push_back({table[at], position});
    }
  }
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
