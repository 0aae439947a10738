#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backend/entropy_gain.hpp"
#include "backend/neighbours.hpp"
#include "backend/points.hpp"
#include "backend/ranking.hpp"
#include "backend/shortlist.hpp"
#include "backend/tile_costs.hpp"
#include "divgroup/error.hpp"

// The heavy steps of the methods. The back ends in reference/, cpu/ and kernels/ implement them,
// and give the same bytes.
namespace divgroup {

struct BatchTask;
class OrderEngine;
class Pulse;
class Scoring;
class ThreadTeam;

/// Told of each step's advance, on the calling thread. It throws to cancel.
using Tick = std::function<void(std::uint64_t done, std::uint64_t total)>;

/// A grouping, complete or not, laid out for a scan.
struct ScanInput {
  std::span<const std::uint64_t> counts;      ///< For each word.
  std::span<const std::uint32_t> partner_of;  ///< For each word: its entry in `partners`, or kNone.

  /// One entry of count 0 for every group, and one for each other count that occurs in a group.
  /// Sorted by count, then rest, then group.
  std::span<const Partner> partners;

  ScanRules rules;
};

/// Where a farthest-first order starts and stops.
struct OrderTask {
  std::span<const std::uint32_t> start;  ///< Distinct positions that are picked already; not empty.
  std::size_t limit = 0;                 ///< The most new picks.
  Gap radius = kNoGap;                   ///< A point with this gap or less is not picked.
  bool assign = false;                   ///< Whether to find every point's nearest pick.
  const Scoring* scoring = nullptr;      ///< If given, its priority decides in place of the gap.
};

/// What an OrderEngine knows of the order. Other engines may hold other points of it.
struct OrderPlan {
  std::size_t picks = 0;    ///< The most, with the start.
  bool assign = false;      ///< As in OrderTask.
  bool all_needed = false;  ///< Whether every row must meet every pick in the end.
  Ranking ranking = {};     ///< By the engine's own positions.
  double share = 1;         ///< Of all the order's points.
};

/// What an order took. Tests see from it that a short cut was taken.
struct OrderWork {
  std::uint64_t copies = 0;      ///< Points that were left out, being equal to an earlier one.
  std::uint64_t rounds = 0;      ///< Batches of candidates.
  std::uint64_t wakes = 0;       ///< Searches for them.
  std::uint64_t trees = 0;       ///< Trees of near rows that were built.
  std::uint64_t multiplied = 0;  ///< Pairs of a row and a pick whose codes were multiplied.
  bool fell_back = false;        ///< The fused screen failed its check, so cuBLAS did it all again.
};

struct Order {
  std::vector<std::uint32_t> picks;  ///< The new ones.
  std::vector<Gap> gaps;             ///< From each of those to its nearest earlier pick.

  /// If asked for, each point's nearest pick: itself if it is one, and the earliest on a tie.
  std::vector<std::uint32_t> nearest;

  OrderWork work;  ///< It differs among back ends, and is no part of the result.

  bool operator==(const Order& other) const {
    return picks == other.picks && gaps == other.gaps && nearest == other.nearest;
  }
};

/// How a GPU multiplies for farthest-first. Under kCublas, a plain kernel makes the shortlists.
enum class ScreenKernel {
  kAuto,      ///< kFused, and kCublas if that gets a product wrong.
  kFused,     ///< The project's own tensor-core kernel.
  kCublas,    ///< cuBLAS, whose products go through memory.
  kCompared,  ///< kFused, with every bit held to that of plain loops.
};

struct Timing {
  std::size_t calls = 0;
  double seconds = 0;
};

/// A GPU's time, by what its kernels do.
using Timings = std::map<std::string, Timing>;

/// Settings that change speed and never results. Tests vary them; 0 lets the back end choose.
struct Tuning {
  std::size_t batch = 0;  ///< The most candidates in a round of farthest-first.
  std::size_t tile = 0;   ///< The most rows in a piece of a round's matrix product.

  /// Builds a tree of near rows once there are this many picks, whatever the data looks like.
  std::size_t tree_after = 0;

  // Only a GPU reads these.
  ScreenKernel screen = ScreenKernel::kAuto;
  unsigned threads = 0;        ///< For the host's share.
  bool arrays_apart = false;   ///< An allocation for each array, so that sanitizers see overruns.
  Timings* timings = nullptr;  ///< Filling it makes the host wait for each kernel.
};

/// The job's half of farthest-first, which orders so many points with a device's engine.
using RunRounds = Order (*)(OrderEngine& engine, std::size_t points, const OrderTask& task,
                            const Tuning& tuning, ThreadTeam& team, Pulse& pulse);

/// One thread at a time may use a back end.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// Each word's best operation over all groups, by the rule of better().
  virtual std::vector<Nomination> scan(const ScanInput& input, const Tick& tick) = 0;

  /// Measures a matrix on this back end's GPU, as Vectors would on the host.
  virtual MeasuredRows measure(const DeviceMatrix& /*matrix*/) { refuse_device_matrix(); }

  /// Copies its rows to the host, one after another and in their own type. Ticks count rows.
  virtual void copy_to_host(const DeviceMatrix& /*matrix*/, std::byte* /*to*/,
                            const Tick& /*tick*/) {
    refuse_device_matrix();
  }

  /// For each run of its `rows`, from one of `starts` to the next, the squared length of their
  /// directions' sum. The squares are added by rising dimension.
  virtual std::vector<double> squared_sums(const DeviceMatrix& /*matrix*/,
                                           std::span<const std::uint32_t> /*rows*/,
                                           std::span<const std::size_t> /*starts*/) {
    refuse_device_matrix();
  }

  /// Each next pick has the greatest gap to its nearest earlier pick, then the lowest position.
  /// The reference finds them one at a time. The others hand `rounds` an engine for the points,
  /// and another if that one fails. Ticks count new picks.
  virtual Order order(const Points& points, const OrderTask& task, RunRounds rounds,
                      const Tick& tick) = 0;

  /// An engine that outlasts a call, for a part of a cluster's matrix. The arguments must outlive
  /// it. It must be made, used and destroyed within on_device().
  virtual std::unique_ptr<OrderEngine> make_engine(const Points& /*points*/,
                                                   const OrderPlan& /*plan*/, ThreadTeam& /*team*/,
                                                   const Pulse& /*pulse*/) {
    throw InputError("the reference does not run on a cluster");
  }

  /// The same for medoids. The points are seen from `centre`.
  virtual std::unique_ptr<PartFinder> make_finder(const Points& /*points*/, Precision /*precision*/,
                                                  std::span<const std::int32_t> /*centre*/,
                                                  ThreadTeam& /*team*/, const Pulse& /*pulse*/) {
    throw InputError("the reference does not run on a cluster");
  }

  /// Calls `work` while this back end's GPU, if it has one, is the current device.
  virtual void on_device(const std::function<void()>& work) { work(); }

  /// Copies a batch from the host to this back end's GPU, and orders it there. An item that the
  /// host would refuse is kNoPick throughout. Returns false if the back end is the host itself.
  virtual bool order_batch(const BatchTask& /*task*/, std::span<std::int64_t> /*picks*/) {
    return false;
  }

  /// Writes a listing for each entry of the wave. The host's work goes to the caller's team.
  virtual void shortlist(const ShortlistTask& task, std::span<Listing> listings,
                         ThreadTeam& team) = 0;

  /// Runs the job with a finder of these points, of which there is at least one. Ticks count
  /// nothing, here and in the next.
  virtual void find_neighbours(const Points& points, Precision precision, const NeighbourJob& job,
                               ThreadTeam& team, const Tick& tick) = 0;

  /// The gap from each point to the one at `others[position]`.
  virtual std::vector<Gap> gaps_to(const Points& points, std::span<const std::uint32_t> others,
                                   const Tick& tick) = 0;

  /// Writes each row's list of the tiles of groups where it costs least.
  virtual void least_tile_costs(const TileCostTask& task, std::span<ListWord> lists) = 0;
  [[nodiscard]] virtual ScreenPace screen_pace() const { return {}; }

  /// Whether order() and find_neighbours() keep every point's codes in the host's memory.
  [[nodiscard]] virtual bool codes_on_host() const { return false; }

 private:
  [[noreturn]] static void refuse_device_matrix() {
    throw InputError(
        "only the GPU can read a DeviceMatrix; for another device, copy it to Vectors");
  }
};

}  // namespace divgroup
