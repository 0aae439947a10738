#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "backend/standings.hpp"

// Farthest-first has two halves. The job's rounds choose which rows meet which picks, and never see
// a vector. A device's Multiplier holds the points and their codes, and does the meeting.
namespace divgroup {

/// Rows, and picks, are multiplied in *panels* of this many.
inline constexpr std::size_t kPanel = 64;

struct Pair {
  std::uint32_t a = 0;
  std::uint32_t b = 0;
};

/// Two candidates of which one, if it is picked, may bring the other nearer to the picks.
struct Conflict {
  std::uint32_t first = 0;  ///< Both are indices in the batch.
  std::uint32_t second = 0;
  Gap gap = 0;
};

/// A run of rows.
struct Part {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
};

/// Rows in an order that keeps near ones together. Each kPanel of them are a *leaf*.
struct TreeShape {
  std::vector<std::uint32_t> rows;

  /// Runs of at most kPanel leaves. They cover the rows, in order.
  std::vector<Part> branches;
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

/// What a device is good at. It sways the choice of work, and never the result.
struct WorkSizes {
  std::size_t batch = 0;       ///< The most candidates in a round.
  std::size_t list = 0;        ///< The picks that stay in its cache.
  std::size_t tree_picks = 0;  ///< Building a tree takes as long as all rows meeting so many picks.
  std::size_t least_batch = 0;  ///< A batch may grow to this, however few rows are left.
};

/// The pairs that a tree's meetings multiplied, and those among them whose row was picked already.
struct TreeWork {
  std::uint64_t pairs = 0;
  std::uint64_t wasted = 0;
};

/// The Tick of an order, for a Multiplier to call during long steps. It throws to cancel.
class Pulse {
 public:
  Pulse(const Tick& tick, std::size_t limit) : tick_(tick), limit_(limit) {}

  void operator()() const { tick_(done_, limit_); }
  void advance_to(std::size_t done) { tick_(done_ = done, limit_); }

 private:
  const Tick& tick_;
  std::size_t limit_;
  std::size_t done_ = 0;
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

  /// Each pair of candidates whose gap is less than the greater of their own, once. They come by
  /// falling gap.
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

  /// Finds a direction in which the rows of each part spread, and writes how far along it each row
  /// lies. Both `rows` and `along` are indexed as the parts are.
  virtual void project(std::span<const std::uint32_t> rows, std::span<const Part> parts,
                       std::span<float> along) = 0;

  /// Divides the rows that are to leave the list into sets, each of which must get its own tree.
  virtual std::vector<std::vector<std::uint32_t>> divide_for_trees(
      std::vector<std::uint32_t> rows) {
    std::vector<std::vector<std::uint32_t>> sets;
    sets.push_back(std::move(rows));
    return sets;
  }

  /// Puts a set's rows, which have met every pick, into panels under balls. It drops that set's
  /// earlier tree.
  virtual void build_tree(const TreeShape& shape, const Standings& standings) = 0;

  /// Has the tree's rows meet those of the picks that touch their panel's ball.
  virtual TreeWork meet_in_tree(std::span<const Pick> picks, Standings& standings) = 0;
};

}  // namespace divgroup
