#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/standings.hpp"
#include "support/thread_team.hpp"

// Farthest-first has two halves. The job's schedule chooses how many rows meet which picks, and
// never sees a vector. A device's OrderEngine holds the points, their codes and what is known of
// each.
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

/// What a device is good at. It sways the choice of work, and never the result.
struct WorkSizes {
  std::size_t batch = 0;       ///< The most candidates in a round.
  std::size_t list = 0;        ///< The picks that stay in its cache.
  std::size_t tree_picks = 0;  ///< Building a tree takes as long as all rows meeting so many picks.
  std::size_t least_batch = 0;  ///< A batch may grow to this, however few rows are left.
};

/// A GPU's. A tree is cut on the host, in which time the tensor cores meet very many picks. A list
/// of any length streams well. A round costs one wait, whatever its size.
constexpr WorkSizes gpu_work_sizes(std::size_t batch) {
  return {.batch = batch, .list = SIZE_MAX, .tree_picks = 1 << 17, .least_batch = batch};
}

inline constexpr std::size_t kGpuBatch = 64 * kPanel;

/// A GPU sends so many conflicts along with the candidates. Any more cost another wait.
constexpr std::size_t conflicts_to_expect(std::size_t in_last_round) {
  return 2 * in_last_round + 16 * kPanel;
}

/// The Tick of an order, for an engine to call during long steps. It throws to cancel.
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

/// A point that equals one at a lower position.
struct EqualPoint {
  std::uint32_t original = 0;
  std::uint32_t position = 0;
  Gap own_gap = 0;  ///< From either to itself.
};

/// The foremost rows, which have met every pick.
struct Candidates {
  std::vector<Standing> standings = {};    ///< Without scores, by falling gap.
  std::vector<std::uint32_t> owners = {};  ///< The rank of each one's nearest pick.
  Place cutoff = {};                       ///< No other row is ahead of it, now or later.
};

struct WakeRequest {
  std::size_t rows = 0;        ///< About so many of the foremost are to wake; see HorizonSample.
  std::size_t candidates = 0;  ///< The most to return: from 1 to WorkSizes::batch.
  bool conflicts = false;      ///< Whether conflicts() may follow.
};

struct Woken {
  Candidates candidates;
  std::size_t found = 0;   ///< The rows that stayed ahead of the horizon.
  bool any_stale = false;  ///< Whether any row had something to learn.
  bool all_woke = false;   ///< Whether the horizon was Ranking::finish().
};

/// Picks are either *listed*, for rows to meet when they wake, or meet a *tree* of rows at once.
/// Either takes them out of the standings. Only calls that return something wait for a GPU.
class OrderEngine {
 public:
  OrderEngine() = default;
  OrderEngine(const OrderEngine&) = delete;
  OrderEngine& operator=(const OrderEngine&) = delete;
  virtual ~OrderEngine() = default;

  [[nodiscard]] virtual WorkSizes work_sizes() const = 0;

  /// Takes note that these of Points::guests have new values.
  virtual void admit(Part /*guests*/) {}

  /// Takes rows out of the standings.
  virtual void remove(std::span<const std::uint32_t> positions) = 0;

  /// Most of the points that equal an earlier one, among those in the standings, in any order. No
  /// original is a copy itself.
  virtual std::vector<EqualPoint> equal_points() = 0;

  virtual std::vector<Gap> measure(std::span<const Pair> pairs) = 0;

  /// Lengthens the list, by at most WorkSizes::batch.
  virtual void list_picks(std::span<const Pick> picks) = 0;

  /// Empties the list.
  virtual void forget_picks() = 0;

  /// Has the rows ahead of a horizon meet the list, for as long as they stay ahead.
  virtual Woken wake(const WakeRequest& request) = 0;

  /// Each pair of the last wake()'s candidates whose gap is less than the greater of their own,
  /// once. The CPU takes any other candidates too, if they come by falling gap.
  virtual std::vector<Conflict> conflicts(std::span<const Standing> candidates) = 0;

  /// Has the rows whose gap is more than `needed` meet the list.
  virtual void catch_up(Gap needed) = 0;

  /// The same for a few rows, whose gaps it returns.
  virtual std::vector<Gap> exact_gaps(std::span<const std::uint32_t> rows) = 0;

  /// The rows whose gap may be more than `needed`, rising.
  virtual std::vector<std::uint32_t> rows_beyond(Gap needed) = 0;

  /// Finds a direction in which the rows of each part spread, and writes how far along it each row
  /// lies. Both `rows` and `along` are indexed as the parts are.
  virtual void project(std::span<const std::uint32_t> rows, std::span<const Part> parts,
                       std::span<float> along) = 0;

  /// Divides the rows that are to leave the list into sets, each of which must get its own tree.
  virtual std::vector<std::vector<std::uint32_t>> divide_for_trees(
      std::vector<std::uint32_t> rows) = 0;

  /// Puts a set's rows, which have met every pick, into panels under balls. It drops that set's
  /// earlier tree.
  virtual void build_tree(const TreeShape& shape) = 0;

  /// Has the tree's rows meet those of at most WorkSizes::batch picks that touch their panel's
  /// ball. Returns the pairs that it multiplied for rows which were picked already.
  virtual std::uint64_t meet_in_tree(std::span<const Pick> picks) = 0;

  /// By position, the rank of the nearest pick that each row has met.
  virtual std::vector<std::uint32_t> owners() = 0;

  /// The pairs of a row and a pick whose codes it has multiplied.
  [[nodiscard]] virtual std::uint64_t multiplied() const = 0;
};

}  // namespace divgroup
