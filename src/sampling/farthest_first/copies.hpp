#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <queue>
#include <span>
#include <vector>

#include "backend/order_engine.hpp"

namespace divgroup {

/// Points that equal one at a lower position, their *original*. They take no part in the rounds.
///
/// A copy has its original's gap and loses the tie, so the original is picked first. After that,
/// picking the copy would change no other point's gap. Its own is then g, the lesser of the
/// original's last gap and the point's gap to itself, which under cosine is rounding noise. And g
/// is final while the copy waits: a pick within less than g of the original has a gap of less than
/// g itself, so its turn comes after the copy's. The copies are merged in by their standing.
///
/// With scores the original is the best of the equal points. Once it is picked, its copies are at
/// distance 0 and follow by their scores. Meanwhile another pick may come nearer to them by mere
/// rounding, so the last of them stays in the rounds, and finds the nearest pick for them all.
class Copies {
 public:
  /// Among so many points. The ranking must outlive this.
  Copies(std::vector<EqualPoint> equal, std::size_t points, const Ranking& ranking);

  [[nodiscard]] bool any() const { return !copies_.empty(); }
  [[nodiscard]] std::vector<std::uint32_t> positions() const;

  /// Call this with each pick, as it stands at its turn.
  void release(Standing original, std::uint32_t owner, std::uint32_t rank);

  /// Takes the next copy whose turn comes before `other`, if there is one.
  std::optional<Standing> next_ahead_of(Place other);

  /// Gives each copy its nearest pick. The other points must have theirs.
  void assign(std::span<std::uint32_t> owners) const;

 private:
  struct Copy {
    std::uint32_t original;
    std::uint32_t position;
    Gap own_gap;
    std::uint32_t stand_in;  ///< The equal point whose nearest pick it has, if it has no `owner`.
    std::uint32_t owner = kNone;
  };
  struct Waiting {
    Place place;
    Gap gap;
    std::size_t index;
    bool operator<(const Waiting& other) const { return ahead(other.place, place); }
  };

  void order_by_scores();
  void enqueue(std::size_t index, Gap gap);

  const Ranking& ranking_;
  std::vector<Copy> copies_;  // by original, then in their turns
  std::vector<bool> has_copies_;
  std::priority_queue<Waiting> waiting_;  // the next copy of each picked original
};

}  // namespace divgroup
