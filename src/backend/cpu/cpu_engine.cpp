#include "backend/cpu/cpu_engine.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "backend/cpu/horizon.hpp"
#include "support/hash_table.hpp"
#include "support/sort_by_key.hpp"

namespace divgroup::cpu {
namespace {

/// Pairs each point with the first that has its fingerprint.
std::vector<Pair> likely_copies(std::span<const std::uint64_t> fingerprints,
                                const Standings& standings) {
  struct Slot {
    std::uint32_t position = kNone;

    [[nodiscard]] bool is_free() const { return position == kNone; }
  };
  HashTable<Slot> firsts(fingerprints.size());
  std::vector<Pair> pairs;
  look_up_all(
      fingerprints.size(), [&](std::size_t at) { return firsts.prefetch(fingerprints[at]); },
      [&](std::size_t at, std::uint64_t hash) {
        if (standings.gaps[at] == kNoGap) return;
        const auto position = static_cast<std::uint32_t>(at);
        Slot& first =
            firsts.find(hash, [&](Slot slot) { return fingerprints[slot.position] == hash; });
        if (!first.is_free()) return pairs.push_back({first.position, position});
        first.position = position;
      });
  return pairs;
}

class CpuEngine final : public OrderEngine {
 public:
  CpuEngine(std::unique_ptr<Multiplier> multiplier, std::size_t points, const OrderPlan& plan,
            ThreadTeam& team)
      : multiplier_(std::move(multiplier)),
        ranking_(plan.ranking),
        all_needed_(plan.all_needed),
        team_(team),
        standings_(points),
        scored_(ranking_.scored() ? points : 0),
        horizons_(scored_.size()) {
    for (std::uint32_t position = 0; position < scored_.size(); ++position)
      scored_[position] = ranking_.place_of(position, kFarthest).priority;
  }

  [[nodiscard]] WorkSizes work_sizes() const override { return multiplier_->work_sizes(); }

  void remove(std::span<const std::uint32_t> positions) override {
    for (const std::uint32_t position : positions) take_out(position);
  }

  std::vector<EqualPoint> equal_points() override {
    std::vector<Pair> pairs;
    for (const auto [a, b] : likely_copies(multiplier_->fingerprints(), standings_))
      pairs.insert(pairs.end(), {{a, b}, {a, a}, {b, b}});
    const std::vector<Gap> gaps = measure(pairs);
    std::vector<EqualPoint> equal;
    for (std::size_t i = 0; i < pairs.size(); i += 3) {
      if (are_equal(gaps[i], gaps[i + 1], gaps[i + 2]))
        equal.push_back({pairs[i].a, pairs[i].b, gaps[i]});
    }
    return equal;
  }

  std::vector<Gap> measure(std::span<const Pair> pairs) override {
    return multiplier_->measure(pairs);
  }

  void list_picks(std::span<const Pick> picks) override {
    for (const Pick& pick : picks) take_out(pick.position);
    multiplier_->list_picks(picks);
    listed_ += picks.size();
  }

  void forget_picks() override {
    multiplier_->forget_picks();
    listed_ = 0;
    std::ranges::fill(standings_.seen, 0);
  }

  Woken wake(const WakeRequest& request) override {
    const std::span<const Priority> priorities = ranking_.scored() ? scored_ : standings_.gaps;
    Place horizon = estimate_horizon(priorities, request.rows);
    if (ahead(ranking_.finish(), horizon)) horizon = ranking_.finish();
    const RowPieces rows = rows_ahead_of(priorities, horizon, team_);
    std::atomic<bool> any_stale = meet_list(rows, gaps_behind(horizon, rows));

    std::vector<std::vector<Found>> found(rows.size());
    team_.run(rows.size(), [&](std::size_t piece, unsigned) {
      if (refresh(rows[piece])) any_stale = true;
      std::vector<Found> kept(rows[piece].size());
      std::size_t count = 0;
      for (const std::uint32_t row : rows[piece]) {
        kept[count] = {priorities[row], row, standings_.owners[row]};
        count += ahead(Place{priorities[row], row}, horizon) ? 1 : 0;
      }
      kept.resize(count);
      found[piece] = std::move(kept);
    });
    const std::vector<Found> all = end_to_end(found);
    return {foremost(all, request.candidates, horizon), all.size(), any_stale,
            horizon == ranking_.finish()};
  }

  std::vector<Conflict> conflicts(std::span<const Standing> candidates) override {
    return multiplier_->conflicts(candidates);
  }

  void catch_up(Gap needed) override {
    meet_list(rows_ahead_of(standings_.gaps, {needed, 0}, team_), {needed});
  }

  std::vector<Gap> exact_gaps(std::span<const std::uint32_t> rows) override {
    meet_list({{rows.begin(), rows.end()}}, {});
    std::vector<Gap> gaps;
    gaps.reserve(rows.size());
    for (const std::uint32_t row : rows) gaps.push_back(standings_.gaps[row]);
    return gaps;
  }

  std::vector<std::uint32_t> rows_beyond(Gap needed) override {
    return end_to_end(rows_ahead_of(standings_.gaps, {needed, 0}, team_));
  }

  void project(std::span<const std::uint32_t> rows, std::span<const Part> parts,
               std::span<float> along) override {
    multiplier_->project(rows, parts, along);
  }

  std::vector<std::vector<std::uint32_t>> divide_for_trees(
      std::vector<std::uint32_t> rows) override {
    return multiplier_->divide_for_trees(std::move(rows));
  }

  void build_tree(const TreeShape& shape) override { multiplier_->build_tree(shape, standings_); }

  std::uint64_t meet_in_tree(std::span<const Pick> picks) override {
    for (const Pick& pick : picks) take_out(pick.position);
    const TreeWork work = multiplier_->meet_in_tree(picks, standings_);
    multiplied_ += work.pairs;
    return work.wasted;
  }

  std::vector<std::uint32_t> owners() override {
    return {standings_.owners.begin(), standings_.owners.end()};
  }

  [[nodiscard]] std::uint64_t multiplied() const override { return multiplied_; }

 private:
  struct Found {
    Priority priority = 0;
    std::uint32_t position = 0;
    std::uint32_t owner = 0;
  };

  void take_out(std::uint32_t position) {
    if (position >= standings_.gaps.size()) return;  // a guest
    standings_.gaps[position] = kNoGap;
    if (ranking_.scored()) scored_[position] = kNoGap;
  }

  /// The gaps below which these rows are behind `place`. It lasts until the next call.
  Horizon gaps_behind(Place place, const RowPieces& rows) {
    if (!ranking_.scored()) return {place.priority};
    if (place.priority == kNoGap) return {ranking_.radius};
    team_.run(rows.size(), [&](std::size_t piece, unsigned) {
      for (const std::uint32_t row : rows[piece])
        horizons_[row] = ranking_.gap_behind(row, place.priority);
    });
    return {.own_gaps = horizons_};
  }

  /// Brings these rows' priorities up to their gaps. Returns whether any fell.
  bool refresh(std::span<const std::uint32_t> rows) {
    if (!ranking_.scored()) return false;
    bool fell = false;
    for (const std::uint32_t row : rows) {
      const Priority now = ranking_.place_of(row, standings_.gaps[row]).priority;
      fell |= now != std::exchange(scored_[row], now);
    }
    return fell;
  }

  /// Returns whether any of the rows had picks to meet.
  bool meet_list(const RowPieces& rows, Horizon horizon) {
    if (listed_ == 0) return false;
    const LargeVector<std::uint32_t> stale = stale_by_panel(rows);
    if (stale.empty()) return false;
    horizon.meet_all = all_needed_;
    multiplied_ += multiplier_->catch_up(stale, horizon, standings_);
    return true;
  }

  /// A counting sort, in which each piece has counts of its own.
  [[nodiscard]] LargeVector<std::uint32_t> stale_by_panel(const RowPieces& rows) const {
    const std::size_t panels = listed_ / kPanel + 1;
    const std::size_t stride = round_up(panels + 1, 16);
    const auto bucket_of = [&](std::uint32_t row) {
      return standings_.seen[row] == listed_ ? panels : standings_.seen[row] / kPanel;
    };
    LargeVector<std::uint32_t> starts(rows.size() * stride);
    team_.run(rows.size(), [&](std::size_t piece, unsigned) {
      std::uint32_t* counts = &starts[piece * stride];
      std::fill_n(counts, stride, 0);
      for (const std::uint32_t row : rows[piece]) ++counts[bucket_of(row)];
    });
    std::uint32_t total = 0;
    std::uint32_t stale = 0;
    for (std::size_t bucket = 0; bucket <= panels; ++bucket) {
      stale = total;
      for (std::size_t at = bucket; at < starts.size(); at += stride)
        total += std::exchange(starts[at], total);
    }
    if (stale == 0) return {};
    LargeVector<std::uint32_t> sorted(total);
    team_.run(rows.size(), [&](std::size_t piece, unsigned) {
      for (const std::uint32_t row : rows[piece])
        sorted[starts[piece * stride + bucket_of(row)]++] = row;
    });
    sorted.resize(stale);
    return sorted;
  }

  /// The rows come by rising position, so a stable sort gives a tie to the lowest.
  [[nodiscard]] Candidates foremost(std::span<const Found> found, std::size_t most,
                                    Place horizon) const {
    const auto falling = [](const Found& one) {
      return static_cast<std::uint64_t>(one.priority) ^ std::uint64_t{INT64_MAX};
    };
    std::vector<Found> sorted = sorted_by_key(found, falling);
    Candidates candidates = {.cutoff = horizon};
    if (sorted.size() > most) {
      candidates.cutoff = {sorted[most].priority, sorted[most].position};
      sorted.resize(most);
    }
    if (ranking_.scored()) {
      for (Found& one : sorted) one.priority = standings_.gaps[one.position];
      sorted = sorted_by_key<Found>(sorted, falling);
    }
    candidates.standings.resize(sorted.size());
    candidates.owners.resize(sorted.size());
    for (std::size_t at = 0; at < sorted.size(); ++at) {
      candidates.standings[at] = {sorted[at].priority, sorted[at].position};
      candidates.owners[at] = sorted[at].owner;
    }
    return candidates;
  }

  std::unique_ptr<Multiplier> multiplier_;
  Ranking ranking_;
  bool all_needed_;
  ThreadTeam& team_;
  Standings standings_;
  LargeVector<Priority> scored_;  // with scores, as of each row's last refresh()
  LargeVector<Gap> horizons_;
  std::size_t listed_ = 0;
  std::uint64_t multiplied_ = 0;
};

}  // namespace

std::unique_ptr<OrderEngine> make_engine(std::unique_ptr<Multiplier> multiplier, std::size_t points,
                                         const OrderPlan& plan, ThreadTeam& team) {
  return std::make_unique<CpuEngine>(std::move(multiplier), points, plan, team);
}

}  // namespace divgroup::cpu
