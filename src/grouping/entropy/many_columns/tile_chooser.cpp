#include <algorithm>
#include <bit>
#include <limits>
#include <optional>
#include <utility>

#include "grouping/entropy/many_columns/chooser.hpp"
#include "grouping/entropy/many_columns/tile_lists.hpp"
#include "support/prefetch.hpp"

namespace divgroup {
namespace {

constexpr double kNoCost = std::numeric_limits<double>::infinity();

/// A bound for each tile, under a tree of the least ones. All start as kNoCost.
class TileBounds {
 public:
  explicit TileBounds(std::size_t tiles)
      : leaves_(std::bit_ceil(tiles)), nodes_(2 * leaves_, kNoCost) {}

  [[nodiscard]] double operator[](std::size_t tile) const { return nodes_[leaves_ + tile]; }
  [[nodiscard]] double least() const { return nodes_[1]; }

  void set(std::size_t tile, double bound) {
    std::size_t node = leaves_ + tile;
    for (; node > 1; node /= 2) {
      nodes_[node] = bound;
      bound = std::min(bound, nodes_[node ^ 1]);
    }
    nodes_[1] = bound;
  }

  /// The tiles must be all that have a bound.
  void clear(std::span<const std::uint32_t> tiles) {
    for (const std::uint32_t tile : tiles) {
      for (std::size_t node = leaves_ + tile; node > 0 && nodes_[node] != kNoCost; node /= 2)
        nodes_[node] = kNoCost;
    }
  }

  /// Gives each tile of the least bound in turn the new one that `raise(tile)` returns.
  template <class Raise>
  void raise_least(const Raise& raise) {
    raise_under(1, raise);
  }

  /// The lowest among equals.
  [[nodiscard]] std::size_t least_tile() const {
    std::size_t node = 1;
    while (node < leaves_) node = 2 * node + (nodes_[2 * node + 1] < nodes_[2 * node] ? 1 : 0);
    return node - leaves_;
  }

 private:
  template <class Raise>
  void raise_under(std::size_t node, const Raise& raise) {
    if (node >= leaves_) {
      nodes_[node] = raise(node - leaves_);
      return;
    }
    const double bound = nodes_[node];
    if (nodes_[2 * node] == bound) raise_under(2 * node, raise);
    if (nodes_[2 * node + 1] == bound) raise_under(2 * node + 1, raise);
    nodes_[node] = std::min(nodes_[2 * node], nodes_[2 * node + 1]);
  }

  std::size_t leaves_;
  std::vector<double> nodes_;
};

// The cheapest group is in the tile of the least bound, once that tile's costs are *fresh*. A bound
// from before a row was added still holds, because a cost only rises with the load; rounding could
// undo that by twice cost_error() at most, which is allowed for. A tile that lost a row has no
// bound.
//
// Tiles are *opened* in the order of the row's list, and then by rising id from its last, round to
// that again. One bound, the *floor*, serves all that are not open: none of them beat it when the
// list was made.
class TileChooser final : public Chooser {
 public:
  TileChooser(const ColumnLoads& loads, const cpu::Kernels& kernels, const Screening& screen)
      : loads_(loads),
        loops_(kernels.columns),
        view_(loads.view()),
        tiles_(screen.list ? view_.stride / kTileGroups : divide_up(loads.groups(), kTileGroups)),
        batch_(screen.pace.rows),
        bounds_(tiles_),
        costs_(view_.stride),
        copies_(view_.stride),
        state_of_(tiles_),
        place_of_(tiles_),
        may_afford_(tiles_) {
    if (screen.list) lists_.emplace(view_, screen);
  }

  [[nodiscard]] std::size_t batch() const override { return batch_; }

  void announce(std::span<const EqualRows> runs, const std::function<void()>& meanwhile) override {
    lists_ ? lists_->announce(runs, meanwhile) : meanwhile();
  }

  void begin_row(CountRow row, std::size_t index) override {
    row_ = row;
    index_ = index;
    const bool is_huge = lists_ && std::ranges::max(row_, {}, &Term::count).count > kSurelyRising;
    slack_ = may_round_down_ || is_huge ? 2 * cost_error(row_, view_) : 0;
    hidden_.clear();
    stale_.clear();
    bounds_.clear(open_);
    for (const std::uint32_t tile : open_) state_of_[tile] = State::kClosed;
    open_.clear();
    rank_ = 0;
    listed_ = lists_ ? lists_->size(index) : 0;
    floor_ = lists_ ? lists_->entry(index, 0) : TileCost{-kNoCost, 0};
    if (!lists_) return;
    for (std::size_t rank = 0; rank < kRowsAhead; ++rank) prefetch_listed(rank);
    for (const std::uint32_t tile : lists_->fallen()) refresh(tile);
  }

  void cheapest(std::span<const std::uint32_t> excluded, std::size_t count,
                std::vector<std::uint32_t>& groups) override {
    const auto before = static_cast<std::ptrdiff_t>(groups.size());
    catch_up();
    while (count > 0) {
      const std::size_t tile = best_tile();
      double* costs = costs_of(tile);
      for (std::uint64_t tied = loops_.find_in_tile(costs, bounds_[tile]); tied != 0;
           tied &= tied - 1) {
        const std::uint32_t group = first_group(tile, tied);
        if (std::ranges::count(excluded, group) == 0) {
          groups.push_back(group);
          if (--count == 0) break;
        }
        hidden_.push_back({std::exchange(costs[group % kTileGroups], kNoCost), group});
      }
      if (count > 0) bounds_.set(tile, loops_.least_of_tile(costs));
    }
    std::sort(groups.begin() + before, groups.end());
  }

  // All the groups that tie go in one step, and only they are priced again.
  void cheapest_in_turn(std::size_t most, std::vector<std::uint32_t>& groups) override {
    if (most == 1) return cheapest({}, 1, groups);
    catch_up();
    for (const std::uint32_t tile : open_) refresh(tile);
    const std::size_t before = groups.size();
    double cost = 0;
    const auto take_tied = [&](std::size_t tile) {
      double* costs = costs_of(tile);
      for (std::uint64_t tied = loops_.find_in_tile(costs, cost); tied != 0; tied &= tied - 1) {
        const std::uint32_t group = first_group(tile, tied);
        for (double& own = costs[group % kTileGroups]; most > 0 && own <= cost; --most) {
          groups.push_back(group);
          own = loads_.cost_after_copies(row_, group, ++copies_[group]);
        }
      }
      return loops_.least_of_tile(costs);
    };
    while (most > 0) {
      const std::size_t tile = best_tile();
      cost = bounds_[tile];
      if (cost < floor_.cost - slack_) {
        bounds_.raise_least(take_tied);
      } else {
        bounds_.set(tile, take_tied(tile));
      }
    }
    for (std::size_t at = before; at < groups.size(); ++at) copies_[groups[at]] = 0;
    has_priced_change_ = true;
  }

  void price(std::span<const std::uint32_t> groups, double* costs) override {
    loops_.costs_of_groups(view_, row_.data(), row_.size(), groups.data(), groups.size(), costs);
  }

  void affordable(double limit, std::size_t most, std::vector<Offer>& offers) override {
    catch_up();
    // The lowest groups may be enough, so closed tiles are only marked, and opened by rising id.
    std::ranges::fill(may_afford_, 0);
    bool is_past_list = floor_.cost - slack_ <= limit;
    for (std::size_t rank = rank_; rank < listed_ && is_past_list; ++rank) {
      const TileCost entry = lists_->entry(index_, rank);
      is_past_list = entry.cost - slack_ <= limit;
      may_afford_[entry.tile] = is_past_list ? 1 : 0;
    }
    for (std::size_t tile = 0; tile < tiles_ && most > 0; ++tile) {
      if (state_of_[tile] == State::kClosed && (is_past_list || may_afford_[tile] != 0)) {
        refresh(tile);
        if (lists_ && may_afford_[tile] == 0 && bounds_[tile] > limit) lists_->note_miss();
      }
      if (bounds_[tile] > limit) continue;
      refresh(tile);
      const std::size_t end = std::min((tile + 1) * kTileGroups, loads_.groups());
      for (std::size_t group = tile * kTileGroups; group < end && most > 0; ++group) {
        if (cost_of(group) > limit) continue;
        offers.push_back({cost_of(group), static_cast<std::uint32_t>(group)});
        --most;
      }
    }
  }

  void changed(CountRow row, std::span<const std::uint32_t> groups, bool removed) override {
    if (!std::exchange(has_priced_change_, false)) {
      for (const std::uint32_t group : groups)
        stale_.push_back({static_cast<std::uint32_t>(group / kTileGroups), removed});
    }
    if (!lists_) return;
    lists_->changed(row, groups, removed);
    for (const Term& term : row) {
      const double* loads = view_.loads + term.column * view_.stride;
      if (std::ranges::any_of(groups, [&](auto group) { return loads[group] > kSurelyRising; }))
        allow_for_rounding();
    }
  }

 private:
  enum class State : char { kClosed, kStale, kFresh };
  struct Stale {
    std::uint32_t tile;
    bool has_fallen;
  };

  /// Where a load and a count are both below this, one more token outweighs the error of a cost.
  static constexpr std::uint32_t kSurelyRising = 1 << 24;

  void allow_for_rounding() {
    may_round_down_ = true;
    slack_ = 2 * cost_error(row_, view_);
  }

  /// Opens the floor's tile, and moves the floor on. A tile that has not changed costs what it did.
  void open_next() {
    if (rank_ >= listed_) {
      const std::size_t tile = floor_.tile < tiles_ ? floor_.tile : floor_.tile - tiles_;
      if (state_of_[tile] == State::kClosed && refresh(tile) && lists_) lists_->note_miss();
      floor_ = {++rank_ == listed_ + tiles_ ? kNoCost : floor_.cost, floor_.tile + 1};
      return;
    }
    prefetch_listed(rank_ + kRowsAhead);
    if (refresh(floor_.tile) && !lists_->has_changed(floor_.tile))
      floor_.cost = bounds_[floor_.tile];
    if (++rank_ == listed_) {
      ++floor_.tile;
      return;
    }
    const TileCost next = lists_->entry(index_, rank_);
    floor_ = {std::max(floor_.cost, next.cost), next.tile};
  }

  /// That of the cheapest group, which is then fresh.
  std::size_t best_tile() {
    while (true) {
      while (bounds_.least() > floor_.cost - slack_) open_next();
      const std::size_t tile = bounds_.least_tile();
      if (bounds_.least() == floor_.cost - slack_ && tile > floor_.tile) {
        open_next();
      } else if (!refresh(tile)) {
        return tile;
      }
    }
  }

  double* costs_of(std::size_t tile) { return &costs_[place_of_[tile] * kTileGroups]; }
  double& cost_of(std::size_t group) { return costs_of(group / kTileGroups)[group % kTileGroups]; }

  /// Starts to fetch what pricing a listed tile will read.
  void prefetch_listed(std::size_t rank) const {
    if (rank >= listed_) return;
    const std::uint8_t* small = view_.small + lists_->entry(index_, rank).tile * kTileGroups;
    for (const Term& term : row_) prefetch(small + term.column * view_.stride, 1);
  }

  static std::uint32_t first_group(std::size_t tile, std::uint64_t found) {
    return static_cast<std::uint32_t>(tile * kTileGroups +
                                      static_cast<std::size_t>(std::countr_zero(found)) / 2);
  }

  /// Returns whether the tile was closed or stale.
  bool refresh(std::size_t tile) {
    const State was = std::exchange(state_of_[tile], State::kFresh);
    if (was == State::kFresh) return false;
    if (was == State::kClosed) {
      place_of_[tile] = static_cast<std::uint32_t>(open_.size());
      open_.push_back(static_cast<std::uint32_t>(tile));
    }
    bounds_.set(tile, loops_.tile_costs(view_, row_.data(), row_.size(), tile, costs_of(tile)));
    return true;
  }

  /// Undoes the last question, and allows for the changes since. A new row needs neither.
  void catch_up() {
    for (const auto [cost, group] : hidden_) {
      cost_of(group) = cost;
      bounds_.set(group / kTileGroups, std::min(cost, bounds_[group / kTileGroups]));
    }
    for (const auto [tile, has_fallen] : stale_) {
      if (state_of_[tile] == State::kClosed) {
        if (has_fallen) refresh(tile);
        continue;
      }
      state_of_[tile] = State::kStale;
      if (has_fallen || !lists_) {
        bounds_.set(tile, -kNoCost);
      } else if (slack_ > 0) {
        bounds_.set(tile, bounds_[tile] - slack_);
      }
    }
    hidden_.clear();
    stale_.clear();
  }

  const ColumnLoads& loads_;
  const cpu::ColumnKernels& loops_;
  LoadsView view_;
  std::size_t tiles_;
  std::size_t batch_;
  std::optional<TileLists> lists_;  // with a screen
  bool may_round_down_ = false;

  // The row in hand.
  CountRow row_;
  std::size_t index_ = 0;
  double slack_ = 0;
  std::size_t listed_ = 0;
  std::size_t rank_ = 0;  // of the floor's tile, in the order of opening
  TileCost floor_;
  TileBounds bounds_;
  LargeVector<double> costs_;          // of the groups in fresh tiles
  std::vector<std::uint32_t> copies_;  // that each group has taken in cheapest_in_turn()
  bool has_priced_change_ = false;     // costs_ allow for the next change already
  std::vector<State> state_of_;
  std::vector<std::uint32_t> open_;
  std::vector<std::uint32_t> place_of_;  // each tile in that, and in costs_
  std::vector<char> may_afford_;
  std::vector<Offer> hidden_;  // out of the running until catch_up()
  std::vector<Stale> stale_;
};

}  // namespace

std::unique_ptr<Chooser> make_tile_chooser(const ColumnLoads& loads, const cpu::Kernels& kernels,
                                           const Screening& screen) {
  return std::make_unique<TileChooser>(loads, kernels, screen);
}

}  // namespace divgroup
