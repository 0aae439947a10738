#include "sampling/farthest_first/copies.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backend/scoring.hpp"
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

/// Whether the better of two equal points stays ahead, though rounding may tie their priorities.
bool stays_ahead(const Scoring& scoring, std::uint32_t better, std::uint32_t worse) {
  const double high = scoring.merit(better);
  const double low = scoring.merit(worse);
  return better < worse ||
         high - low > 0x1p-50 * (std::abs(high) + std::abs(low) + scoring.bonus(kFarthest));
}

}  // namespace

Copies::Copies(Multiplier& multiplier, const Standings& standings, Ranking& ranking)
    : ranking_(ranking), has_copies_(standings.gaps.size()) {
  std::vector<Pair> pairs;
  for (const auto [a, b] : likely_copies(multiplier.fingerprints(), standings)) {
    pairs.insert(pairs.end(), {{a, b}, {a, a}, {b, b}});
  }
  const std::vector<Gap> gaps = multiplier.measure(pairs);
  for (std::size_t i = 0; i < pairs.size(); i += 3) {
    // Under both metrics, |a - b|^2 = gap(a, b) - (gap(a, a) + gap(b, b)) / 2.
    if (gaps[i] != gaps[i + 1] || gaps[i] != gaps[i + 2]) continue;
    copies_.push_back({pairs[i].a, pairs[i].b, gaps[i], pairs[i].a});
  }
  std::ranges::stable_sort(copies_, {}, &Copy::original);
  if (ranking.scoring() != nullptr) order_by_scores(*ranking.scoring());
  for (const Copy& copy : copies_) {
    has_copies_[copy.original] = true;
    ranking.remove(copy.position);
  }
}

void Copies::order_by_scores(const Scoring& scoring) {
  const std::vector<Copy> found = std::exchange(copies_, {});
  std::vector<std::uint32_t> equal;
  for (std::size_t at = 0; at < found.size();) {
    const Copy& first = found[at];
    equal = {first.original};
    while (at < found.size() && found[at].original == first.original)
      equal.push_back(found[at++].position);
    std::ranges::stable_sort(equal, std::greater(), [&](auto one) { return scoring.merit(one); });
    const std::uint32_t best = equal.front();
    std::erase_if(equal, [&](auto one) { return one == best || !stays_ahead(scoring, best, one); });
    for (std::size_t i = 0; i + 1 < equal.size(); ++i)
      copies_.push_back({best, equal[i], first.own_gap, equal.back()});
  }
  std::ranges::stable_sort(copies_, {}, &Copy::original);
}

void Copies::enqueue(std::size_t index, Gap gap) {
  waiting_.push({ranking_.place_of({gap, copies_[index].position}), gap, index});
}

void Copies::release(Standing original, std::uint32_t owner, std::uint32_t rank) {
  if (!has_copies_[original.position]) return;
  const auto copies = std::ranges::equal_range(copies_, original.position, {}, &Copy::original);
  const Copy& first = copies.front();
  if (first.stand_in == original.position) {
    for (Copy& copy : copies) copy.owner = first.own_gap < original.gap ? rank : owner;
  }
  enqueue(static_cast<std::size_t>(&first - copies_.data()), std::min(first.own_gap, original.gap));
}

std::optional<Standing> Copies::next_ahead_of(Place other) {
  if (waiting_.empty() || !ahead(waiting_.top().place, other)) return std::nullopt;
  const auto [place, gap, index] = waiting_.top();
  waiting_.pop();
  if (index + 1 < copies_.size() && copies_[index + 1].original == copies_[index].original) {
    enqueue(index + 1, gap);
  }
  return Standing{gap, place.position};
}

void Copies::assign(Standings& standings) const {
  for (const Copy& copy : copies_) {
    standings.owners[copy.position] =
        copy.owner != kNone ? copy.owner : standings.owners[copy.stand_in];
  }
}

}  // namespace divgroup
