#include "sampling/farthest_first/ranking.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "backend/scoring.hpp"

namespace divgroup {
namespace {

/// Turns the bits of a float64 into an integer that sorts as it does, and back.
std::int64_t flip_if_negative(std::int64_t bits) {
  return bits < 0 ? bits ^ std::numeric_limits<std::int64_t>::max() : bits;
}

}  // namespace

Ranking::Ranking(const OrderTask& task, Standings& standings)
    : scoring_(task.scoring), radius_(task.radius), standings_(standings) {
  if (scoring_ != nullptr) {
    priorities_.resize(standings.gaps.size());
    horizons_.resize(standings.gaps.size());
  }
  for (std::uint32_t position = 0; position < priorities_.size(); ++position)
    priorities_[position] = scored(standings.of(position));
  for (const std::uint32_t position : task.start) remove(position);
}

Priority Ranking::scored(Standing standing) const {
  if (standing.gap <= radius_) return kNoGap;
  const double priority = scoring_->priority(standing.position, standing.gap);
  return flip_if_negative(std::bit_cast<std::int64_t>(priority + 0.0));  // -0 ties with 0
}

bool Ranking::refresh(std::span<const std::uint32_t> rows) {
  if (scoring_ == nullptr) return false;
  bool fell = false;
  for (const std::uint32_t row : rows) {
    const Priority now = scored(standings_.of(row));
    fell |= now != std::exchange(priorities_[row], now);
  }
  return fell;
}

void Ranking::remove(std::uint32_t position) {
  standings_.gaps[position] = kNoGap;
  if (scoring_ != nullptr) priorities_[position] = kNoGap;
}

Horizon Ranking::horizon_at(Place place, std::span<const std::uint32_t> rows) {
  if (scoring_ == nullptr) return {place.priority};
  if (place.priority == kNoGap) return {radius_};
  const auto rival = std::bit_cast<double>(flip_if_negative(place.priority));
  for (const std::uint32_t row : rows)
    horizons_[row] = std::max(radius_, scoring_->gap_behind(row, rival));
  return {.own_gaps = horizons_};
}

}  // namespace divgroup
