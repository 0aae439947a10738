#include "backend/reference/reference_backend.hpp"

#include "backend/order_engine.hpp"
#include "backend/reference/plain_neighbours.hpp"
#include "backend/reference/plain_shortlist.hpp"
#include "backend/scoring.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace divgroup {
namespace {

/// Lines 5 to 8 of Algorithm 4 for one word: try every update with every group.
Nomination best_operation(const ScanInput& input, std::size_t word) {
  const std::uint64_t count = input.counts[word];
  Nomination best;
  if (count == 0) return best;  // such a word changes no load

  const bool assigned = input.partner_of[word] != kNone;
  const std::uint64_t rest = assigned ? input.partners[input.partner_of[word]].rest : 0;
  if (assigned && input.rules.may_remove) {
    const Nomination removal{remove_gain(count, rest, input.rules.total), kNone};
    if (better(removal, best)) best = removal;
  }
  for (std::uint32_t index = 0; index < input.partners.size(); ++index) {
    const Partner& partner = input.partners[index];
    const double gain = assigned ? trade_gain(count, rest, partner.count, partner.rest)
                                 : place_gain(count, partner, input.rules);
    if (better({gain, index}, best)) best = {gain, index};
  }
  return best;
}

/// The foremost point beyond the radius, or kNone.
std::uint32_t next_pick(std::span<const Gap> gaps, const OrderTask& task) {
  const auto beats = [&](std::uint32_t a, std::uint32_t b) {
    if (task.scoring == nullptr) return gaps[a] > gaps[b];
    return task.scoring->priority(a, gaps[a]) > task.scoring->priority(b, gaps[b]);
  };
  std::uint32_t best = kNone;
  for (std::uint32_t point = 0; point < gaps.size(); ++point) {
    if (gaps[point] > task.radius && (best == kNone || beats(point, best))) best = point;
  }
  return best;
}

class ReferenceBackend final : public Backend {
 public:
  std::vector<Nomination> scan(const ScanInput& input, const Tick& tick) override {
    std::vector<Nomination> nominations;
    for (std::size_t word = 0; word < input.counts.size(); ++word) {
      tick(word, input.counts.size());
      nominations.push_back(best_operation(input, word));
    }
    return nominations;
  }

  /// Lines 3 to 13 of Algorithm 3.
  Order order(const Points& points, const OrderTask& task, RunRounds /*rounds*/,
              const Tick& tick) override {
    Order order;
    std::vector<Gap> gaps(points.size(), kFarthest);  // kNoGap once picked
    std::vector<std::uint32_t> nearest(points.size());
    const auto pick = [&](std::uint32_t picked) {
      tick(order.picks.size(), task.limit);
      gaps[picked] = kNoGap;
      nearest[picked] = picked;
      for (std::uint32_t point = 0; point < points.size(); ++point) {
        if (gaps[point] == kNoGap) continue;
        if (const Gap gap = plain_gap(points, point, picked); gap < gaps[point]) {
          gaps[point] = gap;
          nearest[point] = picked;
        }
      }
    };
    std::ranges::for_each(task.start, pick);
    while (order.picks.size() < task.limit) {
      const std::uint32_t next = next_pick(gaps, task);
      if (next == kNone) break;
      order.gaps.push_back(task.scoring != nullptr ? task.scoring->recorded(gaps[next])
                                                   : gaps[next]);
      pick(order.picks.emplace_back(next));
    }
    if (task.assign) order.nearest = std::move(nearest);
    return order;
  }

  void find_neighbours(const Points& points, Precision precision, const NeighbourJob& job,
                       ThreadTeam& /*team*/, const Tick& tick) override {
    const Pulse pulse(tick, 0);
    job(*make_plain_finder(points, precision, pulse), pulse);
  }

  std::vector<Gap> gaps_to(const Points& points, std::span<const std::uint32_t> others,
                           const Tick& tick) override {
    tick(0, 0);
    std::vector<Gap> gaps(others.size());
    for (std::size_t at = 0; at < gaps.size(); ++at) gaps[at] = plain_gap(points, at, others[at]);
    return gaps;
  }

  void least_tile_costs(const TileCostTask& task, std::span<ListWord> lists) override {
    const LoadsView& view = task.loads;
    for (std::size_t row = 0; row < task.rows.size(); ++row) {
      std::vector<TileCost> best;
      for (std::uint32_t tile = 0; tile < task.format().tiles(); ++tile) {
        double least = std::numeric_limits<double>::infinity();
        for (std::size_t group = tile * kTileGroups; group < (tile + 1) * kTileGroups; ++group) {
          double cost = 0;
          for (const auto [column, tokens] : task.rows[row]) {
            const auto count = static_cast<double>(tokens);
            cost += view.weights[column] * count *
                    token_cost(count, view.loads[column * view.stride + group]);
          }
          least = std::min(least, cost);
        }
        best.push_back({least, tile});
      }
      std::ranges::sort(best, &TileCost::beats);
      task.write_list(row, best, lists);
    }
    if (task.meanwhile) task.meanwhile();
  }

  void shortlist(const ShortlistTask& task, std::span<Listing> listings,
                 ThreadTeam& /*team*/) override {
    for (std::size_t layer = 0; layer < task.wave.layers(); ++layer) {
      plain_shortlist(task.view, task.wave.layer(layer), listings.subspan(task.wave.starts[layer]));
    }
  }
};

}  // namespace

std::unique_ptr<Backend> make_reference_backend() { return std::make_unique<ReferenceBackend>(); }

}  // namespace divgroup
