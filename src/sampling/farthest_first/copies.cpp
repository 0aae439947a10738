#include "sampling/farthest_first/copies.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace divgroup {
namespace {

/// Whether the better of two equal points stays ahead, though rounding may tie their priorities.
bool stays_ahead(const Ranking& ranking, std::uint32_t better, std::uint32_t worse) {
  const double high = ranking.merits[better];
  const double low = ranking.merits[worse];
  return better < worse ||
         high - low > 0x1p-50 * (std::abs(high) + std::abs(low) + ranking.bonus(kFarthest));
}

}  // namespace

Copies::Copies(std::vector<EqualPoint> equal, std::size_t points, const Ranking& ranking)
    : ranking_(ranking), has_copies_(points) {
  std::ranges::sort(equal, {},
                    [](const EqualPoint& one) { return std::pair(one.original, one.position); });
  for (const auto& [original, position, own_gap] : equal)
    copies_.push_back({original, position, own_gap, original});
  if (ranking.scored()) order_by_scores();
  for (const Copy& copy : copies_) has_copies_[copy.original] = true;
}

std::vector<std::uint32_t> Copies::positions() const {
  std::vector<std::uint32_t> positions;
  positions.reserve(copies_.size());
  for (const Copy& copy : copies_) positions.push_back(copy.position);
  return positions;
}

void Copies::order_by_scores() {
  const std::vector<Copy> found = std::exchange(copies_, {});
  std::vector<std::uint32_t> equal;
  for (std::size_t at = 0; at < found.size();) {
    const Copy& first = found[at];
    equal = {first.original};
    while (at < found.size() && found[at].original == first.original)
      equal.push_back(found[at++].position);
    std::ranges::stable_sort(equal, std::greater(), [&](auto one) { return ranking_.merits[one]; });
    const std::uint32_t best = equal.front();
    std::erase_if(equal,
                  [&](auto one) { return one == best || !stays_ahead(ranking_, best, one); });
    for (std::size_t i = 0; i + 1 < equal.size(); ++i)
      copies_.push_back({best, equal[i], first.own_gap, equal.back()});
  }
  std::ranges::stable_sort(copies_, {}, &Copy::original);
}

void Copies::enqueue(std::size_t index, Gap gap) {
  waiting_.push({ranking_.place_of(copies_[index].position, gap), gap, index});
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

void Copies::assign(std::span<std::uint32_t> owners) const {
  for (const Copy& copy : copies_) {
    owners[copy.position] = copy.owner != kNone ? copy.owner : owners[copy.stand_in];
  }
}

}  // namespace divgroup
