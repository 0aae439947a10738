#include "sampling/medoids/medoid_search.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <utility>

#include "backend/order_engine.hpp"
#include "sampling/medoids/candidates.hpp"
#include "sampling/medoids/cells.hpp"
#include "sampling/medoids/facilities.hpp"
#include "support/memory.hpp"
#include "support/rounding.hpp"

// It starts from random picks. A round lists each point's nearest picks, proposes candidates, lists
// each point's nearest of those, and swaps picks for candidates on the two lists together. A point
// that loses all of its list pays the greatest cost, so the lists never promise more than is there.
namespace divgroup {
namespace {

using Positions = std::vector<std::uint32_t>;

constexpr SearchWidth kPickLists = {.probes = 4, .length = 4};

/// A list of candidates reaches about as far as so many picks, within the longest.
constexpr std::size_t kPicksSpanned = 4;
constexpr std::size_t kLongestList = 32;

constexpr int kSweeps = 2;

/// After the planned rounds, another follows one that ended this share lower than the one before.
/// Its own swaps would not show that: they also make up for picks that its search missed.
constexpr std::uint64_t kLargeChange = 24;
constexpr std::size_t kMostExtraRounds = 12;

/// A round that changes less than this share, over the effort, is the last.
constexpr std::uint64_t kNoChange = 512;

/// Gains are put in order on this many points for each pick, or on the least.
constexpr std::size_t kOrderSample = 8;
constexpr std::size_t kLeastOrderSample = 16384;
constexpr std::size_t kOrderLists = 12;

constexpr std::size_t kEstimateSample = 2048;

/// Codes serve if their errors are less than this share of the distances.
constexpr float kResolvedShare = 8;

/// The weights of a score of zero, and of the least above it.
constexpr double kZeroWeight = 0x1p-900;
constexpr double kLeastWeight = 0x1p-800;

std::vector<double> weights_from(std::span<const double> scores) {
  const double best = scores.empty() ? 0 : std::ranges::max(scores);
  std::vector<double> weights;
  weights.reserve(scores.size());
  for (const double score : scores)
    weights.push_back(score > 0 ? std::max(score / best, kLeastWeight) : kZeroWeight);
  return weights;
}

/// A pick of a large cell has further to go.
std::size_t planned_rounds(std::size_t points, const MedoidTask& task) {
  const std::size_t bits = std::bit_width(points / task.picks);
  return std::max<std::size_t>(bits, 5) - 4 + task.effort;
}

/// Few picks can afford more each, but no more than a list can span: a swap needs the rows of the
/// old pick to list the new one.
std::size_t candidates_for(std::size_t picks) {
  return std::max(3 * picks, std::clamp<std::size_t>(12 * picks, 24, 1024));
}

std::size_t list_length(std::size_t picks) {
  return std::min(kPicksSpanned * candidates_for(picks) / picks, kLongestList);
}

/// The least that the host holds of a point at once: its codes, its offers, and the keys of those.
std::size_t bytes_for_point(const Backend& backend, const Points& points, std::size_t picks,
                            Precision precision) {
  const std::size_t values = points.stride * (precision == Precision::kCodes ? 1 : sizeof(float));
  const std::size_t offers = picks < points.size() ? kPickLists.length + list_length(picks) : 0;
  return (backend.codes_on_host() ? values + sizeof(RowScale) : 0) +
         offers * (sizeof(CandidateOffer) + sizeof(NeighbourKey));
}

constexpr std::size_t kStepsInRound = 3;

struct Steps {
  std::uint64_t done = 0;
  std::uint64_t total = 0;
};

class MedoidSearch {
 public:
  MedoidSearch(MedoidContext& context, const Points& points, const MedoidTask& task, Steps& steps)
      : context_(context), task_(task), steps_(steps), stride_(points.stride), all_(points.size()) {
    std::iota(all_.begin(), all_.end(), 0);
  }

  /// Leaves no picks if the codes are too coarse.
  void run(FoundMedoids& found) {
    found = {.precision = found.precision};
    const std::size_t planned = planned_rounds(all_.size(), task_);
    steps_.total = steps_.done + planned * kStepsInRound + 1;
    Positions picks = random_start();
    std::uint64_t reached = 0;
    for (std::size_t round = 1; picks.size() < all_.size(); ++round) {
      std::optional<OfferLists> lists;
      Positions candidates = picks;
      {
        const PickCells cells(context_, all_, picks, widened(kPickLists));
        if (found.precision == Precision::kCodes && is_blurred(cells, picks)) return;
        step();
        lists = list_candidates(cells, candidates);
      }
      Facilities facilities(context_, std::move(*lists), weights_of(candidates), picks.size());
      step();
      const std::uint64_t cost = facilities.cost();
      std::uint64_t change = 0;
      for (int sweep = 0; sweep < kSweeps; ++sweep) change += facilities.swap_each();
      picks = facilities.picks();
      for (std::uint32_t& pick : picks) pick = candidates[pick];
      step();
      if (change <= cost / kNoChange / task_.effort || round == planned + kMostExtraRounds) break;
      const std::uint64_t before = std::exchange(reached, facilities.cost());
      if (round < planned) continue;
      if (before <= reached + reached / kLargeChange) break;
      steps_.total += kStepsInRound;
    }
    steps_.done = steps_.total - 1;
    found.picks = by_gain(picks);
    const Positions sample = draw(kEstimateSample);
    found.sampled_gaps = gaps_to_nearest(sample, picks);
    found.random_gaps = gaps_to_nearest(sample, draw(picks.size()));
    step();
  }

 private:
  void step() {
    ++steps_.done;
    context_.pulse();
  }

  [[nodiscard]] SearchWidth widened(SearchWidth width) const {
    return {std::min(width.probes * task_.effort, kMostProbes), width.length};
  }

  Positions draw_from(Positions points, std::size_t count) {
    for (std::size_t at = 0; at < count && count < points.size(); ++at)
      std::swap(points[at], points[at + context_.random.below(points.size() - at)]);
    points.resize(std::min(count, points.size()));
    points.shrink_to_fit();
    return points;
  }

  /// So many different points, or all.
  Positions draw(std::size_t count) { return draw_from(all_, count); }

  /// It has as few scores of zero as it can, and no swap brings in another.
  Positions random_start() {
    Positions scored;
    Positions others;
    for (const std::uint32_t point : all_)
      (context_.weight(point) > kZeroWeight ? scored : others).push_back(point);
    Positions picks = draw_from(std::move(scored), task_.picks);
    for (const std::uint32_t point : draw_from(std::move(others), task_.picks - picks.size()))
      picks.push_back(point);
    return picks;
  }

  [[nodiscard]] std::vector<double> weights_of(const Positions& points) const {
    std::vector<double> weights(points.size());
    for (std::size_t at = 0; at < points.size(); ++at) weights[at] = context_.weight(points[at]);
    return weights;
  }

  /// Rounding is off by a twelfth of the squared scale in each dimension.
  [[nodiscard]] bool is_blurred(const PickCells& cells, const Positions& picks) const {
    std::vector<bool> is_pick(all_.size());
    for (const std::uint32_t pick : picks) is_pick[pick] = true;
    const std::span<const RowScale> scales = context_.finder.scales();
    const float blur = kResolvedShare * kResolvedShare * static_cast<float>(stride_) / 12;
    std::uint64_t errors = 0;
    std::uint64_t costs = 0;
    for (const std::uint32_t row : all_) {
      if (is_pick[row]) continue;
      errors += cost_of(blur * scales[row].scale * scales[row].scale, context_.euclidean);
      costs += cells.least_cost(row);
    }
    return errors > costs;
  }

  /// Adds new candidates to the picks, of which these are the cells.
  OfferLists list_candidates(const PickCells& cells, Positions& candidates) {
    const std::size_t picks = candidates.size();
    const std::size_t wanted = candidates_for(picks);
    const std::size_t length = list_length(picks);
    const Positions others = propose_candidates(context_, all_, candidates, cells, wanted);
    candidates.insert(candidates.end(), others.begin(), others.end());
    std::optional<PickCells> listed;
    if (!others.empty()) listed.emplace(context_, all_, others, widened({length / 2, length}));

    const CandidateOffer end = {static_cast<std::uint32_t>(candidates.size()), kGreatestCost};
    OfferLists lists(all_.size(), kPickLists.length + length);
    context_.for_each(all_.size(), [&](std::size_t row) {
      CandidateOffer old[kPanelColumns];
      CandidateOffer fresh[kPanelColumns];
      *std::merge(old, cells.write_offers(row, 0, old), fresh,
                  listed ? listed->write_offers(row, picks, fresh) : fresh, lists.of(row),
                  [](CandidateOffer a, CandidateOffer b) { return a.cost < b.cost; }) = end;
    });
    return lists;
  }

  Positions by_gain(const Positions& picks) {
    const Positions sample = draw(std::max(kOrderSample * picks.size(), kLeastOrderSample));
    const std::size_t length = picks.size() <= kPanelColumns ? picks.size() : kOrderLists;
    const PickCells cells(context_, sample, picks, widened({kPickLists.probes, length}));
    const CandidateOffer end = {static_cast<std::uint32_t>(picks.size()), kGreatestCost};
    OfferLists lists(sample.size(), length);
    context_.for_each(sample.size(),
                      [&](std::size_t row) { *cells.write_offers(row, 0, lists.of(row)) = end; });
    Positions order =
        Facilities(context_, std::move(lists), weights_of(picks), 0).add_greedily(picks.size());
    for (std::uint32_t& pick : order) pick = picks[pick];
    return order;
  }

  /// Every pair meets, so that no search favours either side of a comparison.
  [[nodiscard]] std::vector<Gap> gaps_to_nearest(const Positions& sample,
                                                 std::span<const std::uint32_t> centres) const {
    std::vector<Gap> gaps(sample.size(), kFarthest);
    while (!centres.empty()) {
      const auto some = centres.first(std::min(centres.size(), kMostProbes * kPanelColumns));
      const Neighbours near = PointTree(context_, some, kMostProbes).search(sample, 1);
      for (std::size_t at = 0; at < gaps.size(); ++at)
        gaps[at] = std::min(gaps[at], static_cast<Gap>(std::min(near.squared(at, 0), 0x1p62F)));
      centres = centres.subspan(some.size());
    }
    return gaps;
  }

  MedoidContext& context_;
  const MedoidTask& task_;
  Steps& steps_;
  std::size_t stride_;
  Positions all_;
};

}  // namespace

FoundMedoids find_medoids(Backend& backend, const Points& points, const MedoidTask& task,
                          const Tick& tick) {
  ThreadTeam team(task.threads);
  const std::vector<double> weights = weights_from(task.scores);
  Steps steps = {0, planned_rounds(points.size(), task) * kStepsInRound + 1};
  FoundMedoids found;
  const NeighbourJob job = [&](NeighbourFinder& finder, const Pulse& pulse) {
    MedoidContext context = {finder, team, pulse, Random(task.seed), points.euclidean(), weights};
    MedoidSearch(context, points, task, steps).run(found);
  };
  for (const Precision precision : {Precision::kCodes, Precision::kFloats}) {
    found.precision = precision;
    check_memory_for_rows("picking medoids among", points.size(),
                          bytes_for_point(backend, points, task.picks, precision));
    backend.find_neighbours(points, precision, job, team,
                            [&](auto /*done*/, auto /*total*/) { tick(steps.done, steps.total); });
    if (!found.picks.empty()) break;
  }
  return found;
}

}  // namespace divgroup
