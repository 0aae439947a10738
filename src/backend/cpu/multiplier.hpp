#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "backend/order_engine.hpp"
#include "divgroup/error.hpp"
#include "support/large_vector.hpp"

// The CPU's OrderEngine keeps the standings, and has a Multiplier hold the codes and do the
// meeting.
namespace divgroup::cpu {

/// What is known of each point. Gaps only fall, so that of a row which has not met the latest picks
/// is an upper bound. Different threads may write different positions.
struct Standings {
  explicit Standings(std::size_t points)
      : gaps(points, kFarthest), owners(points, kNone), seen(points, 0) {}

  [[nodiscard]] Standing of(std::uint32_t position) const { return {gaps[position], position}; }

  /// Returns whether this is now the point's nearest pick. They may come in any order.
  bool offer(std::uint32_t position, Gap gap, std::uint32_t rank) {
    if (!nearer(gap, rank, gaps[position], owners[position])) return false;
    gaps[position] = gap;
    owners[position] = rank;
    return true;
  }

  /// A point that has met every pick has a nearest one, unless rows in place are no longer what was
  /// coded.
  void check_owned(std::uint32_t position) const {
    if (owners[position] == kNone)
      throw InputError("the vectors changed during the call; give it a copy of them");
  }

  LargeVector<Gap> gaps;              ///< To the nearest pick; kNoGap once picked, or for a copy.
  LargeVector<std::uint32_t> owners;  ///< That pick's rank.
  LargeVector<std::uint32_t> seen;    ///< How much of the Multiplier's list of picks it has met.
};

/// A row whose gap is certainly less than this is not needed yet.
struct Horizon {
  Gap gap = kNoGap;
  bool meet_all = false;  ///< It will be needed in the end, so nothing is saved by stopping it.

  /// In place of `gap` where rows have scores: one for each row, by position.
  std::span<const Gap> own_gaps = {};

  [[nodiscard]] Gap of(std::uint32_t position) const {
    return own_gaps.empty() ? gap : own_gaps[position];
  }
};

/// The pairs that a tree's meetings multiplied, and those among them whose row was picked already.
struct TreeWork {
  std::uint64_t pairs = 0;
  std::uint64_t wasted = 0;
};

class Multiplier {
 public:
  Multiplier() = default;
  Multiplier(const Multiplier&) = delete;
  Multiplier& operator=(const Multiplier&) = delete;
  virtual ~Multiplier() = default;

  [[nodiscard]] virtual WorkSizes work_sizes() const = 0;

  /// A hash for each point. Equal points have equal ones.
  virtual std::vector<std::uint64_t> fingerprints() = 0;

  virtual std::vector<Gap> measure(std::span<const Pair> pairs) = 0;

  /// OrderEngine::conflicts(), of any candidates that come by falling gap.
  virtual std::vector<Conflict> conflicts(std::span<const Standing> candidates) = 0;

  /// Lengthens the list of picks. The whole panels that it held stay as they are; the rest may
  /// change places.
  virtual void list_picks(std::span<const Pick> picks) = 0;

  /// Empties the list.
  virtual void forget_picks() = 0;

  /// Has each row meet the listed picks from the panel that holds its `seen`. One that falls
  /// behind the horizon may be left with a lower `seen`, and a bound for a gap. The rows come by
  /// rising panel. Returns the pairs multiplied.
  virtual std::uint64_t catch_up(std::span<const std::uint32_t> rows, const Horizon& horizon,
                                 Standings& standings) = 0;

  /// These three are as in OrderEngine.
  virtual void project(std::span<const std::uint32_t> rows, std::span<const Part> parts,
                       std::span<float> along) = 0;
  virtual std::vector<std::vector<std::uint32_t>> divide_for_trees(
      std::vector<std::uint32_t> rows) {
    std::vector<std::vector<std::uint32_t>> sets;
    sets.push_back(std::move(rows));
    return sets;
  }
  virtual void build_tree(const TreeShape& shape, const Standings& standings) = 0;

  /// Has the tree's rows meet those of the picks that touch their panel's ball.
  virtual TreeWork meet_in_tree(std::span<const Pick> picks, Standings& standings) = 0;
};

}  // namespace divgroup::cpu
