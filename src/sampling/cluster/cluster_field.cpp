#include <algorithm>
#include <unordered_map>
#include <utility>

#include "sampling/cluster/cluster_points.hpp"
#include "sampling/cluster/order_messages.hpp"

namespace divgroup {
namespace {

/// Where nearly all candidates conflict, rounds shrink to about so many conflicts.
constexpr std::size_t kConflictsInRound = 1 << 19;

/// A round is one exchange: the last picks go out, and each worker's candidates come back with
/// their rows. No other row is ahead of the foremost of the workers' cutoffs.
class ClusterField final : public Field {
 public:
  ClusterField(const ClusterPoints& points, const OrderPlan& plan, Backend& host, ThreadTeam& team,
               const Pulse& pulse)
      : points_(points),
        split_(points.split),
        link_(points.link),
        plan_(plan),
        host_(host),
        team_(team),
        pulse_(pulse) {
    link_.begin_job(split_.holders());
    link_.tell(Topic::kBeginOrder, [this](Letter& letter) {
      points_.write_format(letter, static_cast<double>(plan_.picks));
      for (const std::size_t worker : split_.holders()) {
        OrderPlan own = plan_;
        own.share = static_cast<double>(split_.size(worker)) / static_cast<double>(split_.size());
        own.ranking.merits = nullptr;
        MessageWriter& to = letter.each[worker];
        to.put(own, static_cast<std::uint32_t>(worker),
               plan_.ranking.scored() ? split_.size(worker) : 0);
        if (!plan_.ranking.scored()) continue;
        split_.for_each_run(worker, std::span(plan_.ranking.merits, split_.size()),
                            [&](auto run) { to.put_each(run); });
      }
    });
  }

  void remove(std::span<const std::uint32_t> positions) override {
    link_.tell(Topic::kRemove, [routed = split_.route(positions)](Letter& letter) {
      for (std::size_t worker = 0; worker < routed.size(); ++worker)
        letter.each[worker].put_list(routed[worker].locals);
    });
  }

  /// Those on the same worker.
  std::vector<EqualPoint> equal_points() override {
    std::vector<EqualPoint> equal;
    link_.ask(
        Topic::kEqualPoints, [](Letter&) {},
        [&](std::size_t worker, MessageReader& answer) {
          for (const auto& [original, position, own_gap] : answer.get_list<EqualPoint>())
            equal.push_back(
                {split_.index_of(worker, original), split_.index_of(worker, position), own_gap});
        });
    return equal;
  }

  void start_with(std::span<const Pick> picks) override {
    for (std::size_t first = 0; first < picks.size(); first += kClusterBatch)
      tell_picks(Topic::kStart,
                 picks.subspan(first, std::min(kClusterBatch, picks.size() - first)));
  }

  void add(std::span<const Pick> picks) override { tell_picks(Topic::kAdd, picks); }

  Round next_round(std::size_t left) override {
    Round round;
    std::vector<Offer> offers = gather(left, round.candidates.cutoff);
    const auto place_of = [&](const Offer& one) {
      return plan_.ranking.place_of(one.standing.position, one.standing.gap);
    };
    std::ranges::sort(offers, [](const Place& a, const Place& b) { return ahead(a, b); }, place_of);
    if (offers.size() > most_ && ahead(place_of(offers[most_]), round.candidates.cutoff))
      round.candidates.cutoff = place_of(offers[most_]);
    std::erase_if(offers,
                  [&](const Offer& one) { return !ahead(place_of(one), round.candidates.cutoff); });
    std::ranges::sort(
        offers, [](const Standing& a, const Standing& b) { return ahead(a, b); }, &Offer::standing);
    for (const Offer& offer : offers) {
      round.candidates.standings.push_back(offer.standing);
      round.candidates.owners.push_back(offer.owner);
    }
    if (offers.size() > 1) round.conflicts = conflicts_among(round.candidates.standings);
    most_ = round.conflicts.size() > kConflictsInRound ? offers.size() / 2
                                                       : std::min(most_ + most_ / 4, kClusterBatch);
    return round;
  }

  std::vector<std::uint32_t> owners() override {
    std::vector<std::uint32_t> owners;
    link_.ask(Topic::kOwners, [](Letter&) {}, points_.reader_into(owners));
    return owners;
  }

  [[nodiscard]] OrderWork work() const override { return {}; }

 private:
  struct Offer {
    Standing standing;
    std::uint32_t owner;
  };

  /// The news keeps only positions, so the client never comes to hold all the picks' rows.
  void tell_picks(Topic topic, std::span<const Pick> picks) {
    link_.tell(topic, [this, told = std::vector(picks.begin(), picks.end())](Letter& letter) {
      std::vector<std::uint32_t> lacking;
      letter.all.put(told.size());
      for (const auto [position, rank] : told) {
        letter.all.put(SentPick{split_.home_of(position), rank});
        if (!held_.contains(position)) lacking.push_back(position);
      }
      const std::string fetched = points_.fetch(lacking);
      MessageReader rest(fetched);
      for (const Pick& pick : told) {
        const auto found = held_.find(pick.position);
        letter.all.put_each(found != held_.end() ? found->second
                                                 : rest.take(points_.format.row_bytes()));
      }
    });
  }

  std::vector<Offer> gather(std::size_t left, Place& cutoff) {
    std::vector<Offer> offers;
    std::unordered_map<std::uint32_t, std::string> rows;
    const auto write = [&](Letter& letter) {
      letter.all.put(left, most_);
      std::vector<std::uint32_t> positions;
      positions.reserve(held_.size());
      for (const auto& [position, row] : held_) positions.push_back(position);
      const std::vector<Split::Routed> routed = split_.route(positions);
      for (std::size_t worker = 0; worker < routed.size(); ++worker)
        letter.each[worker].put_list(routed[worker].locals);
    };
    cutoff = plan_.ranking.finish();
    link_.ask(Topic::kForemost, write, [&](std::size_t worker, MessageReader& answer) {
      Place own = {answer.get<Priority>(), answer.get<std::uint32_t>()};
      // Position 0 stands for a place that no tie is ahead of.
      if (own.position != 0) own.position = split_.index_of(worker, own.position);
      if (ahead(own, cutoff)) cutoff = own;
      for (auto count = answer.get<std::size_t>(); count > 0; --count) {
        const auto [gap, local, owner] = answer.get<SentCandidate>();
        const std::uint32_t position = split_.index_of(worker, local);
        offers.push_back({{gap, position}, owner});
        if (!rows.insert(held_.extract(position)).inserted)
          rows.emplace(position, answer.take(points_.format.row_bytes()));
      }
    });
    held_ = std::move(rows);
    return offers;
  }

  std::vector<Conflict> conflicts_among(std::vector<Standing> candidates) {
    PlacedRows rows(points_.format, {}, {}, candidates.size());
    for (std::uint32_t at = 0; at < candidates.size(); ++at)
      rows.admit(at, held_.at(std::exchange(candidates[at].position, at)));
    const Points points = rows.all_alike();
    return host_.make_engine(points, {}, team_, pulse_)->conflicts(candidates);
  }

  const ClusterPoints& points_;
  const Split& split_;
  ClusterLink& link_;
  OrderPlan plan_;
  Backend& host_;
  ThreadTeam& team_;
  const Pulse& pulse_;
  std::size_t most_ = kClusterBatch;                     // candidates in a round
  std::unordered_map<std::uint32_t, std::string> held_;  // the last offers' rows, by position
};

}  // namespace

std::unique_ptr<Field> make_cluster_field(const ClusterPoints& points, const OrderPlan& plan,
                                          Backend& host, ThreadTeam& team, const Pulse& pulse) {
  return std::make_unique<ClusterField>(points, plan, host, team, pulse);
}

}  // namespace divgroup
