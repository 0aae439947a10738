#pragma once

#include <cstdint>
#include <span>

#include "backend/multiplier.hpp"

namespace divgroup {

/// Without scores it is the gap. With them it is an integer that sorts as Scoring::priority() does.
using Priority = Gap;

/// Where a row is in line to be picked. By default, behind all that can be.
struct Place {
  Priority priority = kNoGap;
  std::uint32_t position = 0;

  bool operator==(const Place&) const = default;
};

/// The greater priority wins, then the lower position.
inline bool ahead(const Place& a, const Place& b) {
  return ahead(Standing{a.priority, a.position}, Standing{b.priority, b.position});
}

/// Which row is picked next. A row's priority only falls with its gap, so a stale one is an upper
/// bound, and the row may wait.
class Ranking {
 public:
  Ranking(const OrderTask& task, Standings& standings);

  /// Null without scores.
  [[nodiscard]] const Scoring* scoring() const { return scoring_; }

  [[nodiscard]] Place place_of(Standing standing) const {
    return {scoring_ != nullptr ? scored(standing) : standing.gap, standing.position};
  }

  /// Only rows that are ahead of this can be picked. The others are within the radius.
  [[nodiscard]] Place finish() const { return {scoring_ != nullptr ? kNoGap : radius_, 0}; }

  /// By position. With scores, they are as of each row's last refresh().
  [[nodiscard]] std::span<const Priority> priorities() const {
    return scoring_ != nullptr ? priorities_ : standings_.gaps;
  }

  /// Brings these rows' priorities up to their gaps. Returns whether any fell.
  bool refresh(std::span<const std::uint32_t> rows);

  /// Takes a row out of the rounds, as a pick or a copy.
  void remove(std::uint32_t position);

  /// The gaps below which these rows are behind `place`. It lasts until the next call.
  Horizon horizon_at(Place place, std::span<const std::uint32_t> rows);

 private:
  [[nodiscard]] Priority scored(Standing standing) const;

  const Scoring* scoring_;
  Gap radius_;
  Standings& standings_;
  LargeVector<Priority> priorities_;
  LargeVector<Gap> horizons_;
};

}  // namespace divgroup
