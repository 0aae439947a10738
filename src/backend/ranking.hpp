#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "backend/ruler.hpp"
#include "support/host_device.hpp"

// Which row is picked next, with the same bits on the host and on a GPU.
namespace divgroup {

/// Without scores it is the gap. With them it is an integer that sorts as the float64 does.
using Priority = Gap;

/// Where a row is in line to be picked. By default, behind all that can be.
struct Place {
  Priority priority = kNoGap;
  std::uint32_t position = 0;

  bool operator==(const Place&) const = default;
};

/// The greater priority wins, then the lower position.
DIVGROUP_HOST_DEVICE inline bool ahead(const Place& a, const Place& b) {
  return a.priority > b.priority || (a.priority == b.priority && a.position < b.position);
}

/// A row's priority only falls with its gap, so a stale one is an upper bound, and the row may
/// wait.
struct Ranking {
  const double* merits = nullptr;  ///< merit_of() each position. Null if the gaps decide.
  double diversity = 1;
  Ruler ruler = {};
  Gap radius = kNoGap;  ///< A point with this gap or less is not picked.

  [[nodiscard]] DIVGROUP_HOST_DEVICE bool scored() const { return merits != nullptr; }

  [[nodiscard]] DIVGROUP_HOST_DEVICE double bonus(Gap gap) const {
    return bonus_of(ruler.distance(gap), diversity);
  }

  [[nodiscard]] DIVGROUP_HOST_DEVICE Place place_of(std::uint32_t position, Gap gap) const {
    if (!scored()) return {gap, position};
    if (gap <= radius) return {kNoGap, position};
    const double priority = merits[position] + bonus(gap) + 0.0;  // -0 ties with 0
    std::int64_t bits = 0;
    memcpy(&bits, &priority, sizeof bits);
    return {flip_if_negative(bits), position};
  }

  /// Only rows that are ahead of this can be picked. The others are within the radius.
  [[nodiscard]] DIVGROUP_HOST_DEVICE Place finish() const {
    return {scored() ? kNoGap : radius, 0};
  }

  /// With scores, a gap up to which the point is behind this priority. It may be too small.
  [[nodiscard]] Gap gap_behind(std::uint32_t position, Priority priority) const {
    const std::int64_t bits = flip_if_negative(priority);
    double rival = 0;
    memcpy(&rival, &bits, sizeof rival);
    const double lacking = rival - merits[position];
    if (!(lacking > 0) || diversity == 0) return radius;
    const Gap gap = ruler.gap_near(lacking / diversity * (1 - 0x1p-20));
    return gap > radius && merits[position] + bonus(gap) < rival ? gap : radius;
  }

  /// Turns the bits of a float64 into an integer that sorts as it does, and back.
  DIVGROUP_HOST_DEVICE static std::int64_t flip_if_negative(std::int64_t bits) {
    return bits < 0 ? bits ^ INT64_MAX : bits;
  }
};

/// A *horizon* is a place with about so many rows ahead of it. It is the place of rank `rank` among
/// every `step`-th point, or Ranking::finish() if that is ahead.
struct HorizonSample {
  HorizonSample(std::size_t points, std::size_t rows)
      : step((rows / 32 > points / 4096 ? rows / 32 : points / 4096) | 1), rank(rows / step + 1) {}

  /// More rows are ahead of it only by a rare chance.
  [[nodiscard]] std::size_t most_ahead() const { return (2 * rank + 16) * step; }

  std::size_t step;
  std::size_t rank;
};

}  // namespace divgroup
