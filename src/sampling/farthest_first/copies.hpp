#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <queue>
#include <span>
#include <vector>

#include "backend/multiplier.hpp"

namespace divgroup {

/// Points that equal one at a lower position, their *original*. They take no part in the rounds.
///
/// A copy has its original's gap and loses the tie, so the original is picked first. After that,
/// picking the copy would change no other point's gap. Its own is then g, the lesser of the
/// original's last gap and the point's gap to itself, which under cosine is rounding noise. And g
/// is final while the copy waits: a pick within less than g of the original has a gap of less than
/// g itself, so its turn comes after the copy's. The copies are merged in by their standing.
class Copies {
 public:
  /// Finds the copies among the points that are not picked, and sets their gaps to kNoGap.
  Copies(Multiplier& multiplier, Standings& standings);

  [[nodiscard]] std::size_t size() const { return copies_.size(); }

  /// Call this with each pick, as it stands at its turn.
  void release(Standing original, std::uint32_t owner, std::uint32_t rank);

  /// Takes the next copy whose turn comes before `other`, if there is one.
  std::optional<Standing> next_ahead_of(Standing other);

  /// Gives each copy its nearest pick. The other points must have theirs.
  void assign(Standings& standings) const;

 private:
  struct Copy {
    std::uint32_t original;
    std::uint32_t position;
    Gap own_gap;
    std::uint32_t owner = kNone;  ///< Known once the original is picked.
  };
  struct Waiting {
    Standing standing;
    std::size_t index;
    bool operator<(const Waiting& other) const { return ahead(other.standing, standing); }
  };

  std::vector<Copy> copies_;  // by original, then position
  std::vector<bool> has_copies_;
  std::priority_queue<Waiting> waiting_;  // the next copy of each picked original
};

}  // namespace divgroup
