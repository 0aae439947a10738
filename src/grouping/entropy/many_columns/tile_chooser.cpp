#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "grouping/entropy/many_columns/chooser.hpp"
#include "grouping/entropy/many_columns/shared_terms.hpp"

namespace divgroup {
namespace {

constexpr double kNoCost = std::numeric_limits<double>::infinity();

/// A bound for each tile, under a tree of the least ones.
class TileBounds {
 public:
  explicit TileBounds(std::size_t tiles)
      : leaves_(std::bit_ceil(tiles)), nodes_(2 * leaves_, kNoCost) {}

  /// Call rebuild() after writing here.
  double* leaves() { return nodes_.data() + leaves_; }

  void rebuild() {
    for (std::size_t width = leaves_ / 2; width > 0; width /= 2) {
      const double* below = nodes_.data() + 2 * width;
      double* level = nodes_.data() + width;
      for (std::size_t at = 0; at < width; ++at)
        level[at] = std::min(below[2 * at], below[2 * at + 1]);
    }
  }

  [[nodiscard]] double operator[](std::size_t tile) const { return nodes_[leaves_ + tile]; }

  void set(std::size_t tile, double bound) {
    std::size_t node = leaves_ + tile;
    for (; node > 1; node /= 2) {
      nodes_[node] = bound;
      bound = std::min(bound, nodes_[node ^ 1]);
    }
    nodes_[1] = bound;
  }

  /// The lowest among equals.
  [[nodiscard]] std::size_t least_tile() const {
    std::size_t node = 1;
    while (node < leaves_) node = 2 * node + (nodes_[2 * node + 1] < nodes_[2 * node] ? 1 : 0);
    return node - leaves_;
  }

 private:
  std::size_t leaves_;
  std::vector<double> nodes_;
};

// The cheapest group is in the tile of the least bound, once that tile's costs are *fresh*. A bound
// from before a row was added still holds, because a cost only rises with the load; rounding could
// undo that by twice cost_error() at most, which is allowed for. A tile that lost a row has no
// bound.
class TileChooser final : public Chooser {
 public:
  TileChooser(const ColumnLoads& loads, const cpu::Kernels& kernels, Backend* screen,
              std::size_t batch)
      : loads_(loads),
        backend_(screen),
        loops_(kernels.columns),
        view_(loads.view()),
        tiles_(view_.stride / kTileGroups),
        screens_(screen != nullptr),
        batch_(batch),
        bounds_(tiles_),
        costs_(view_.stride),
        is_fresh_(tiles_),
        change_of_(tiles_) {}

  [[nodiscard]] std::size_t batch() const override { return batch_; }

  void announce(std::span<const CountRow> rows) override {
    rows_ = rows;
    if (!screens_) return;
    screened_.resize(rows.size() * tiles_);
    backend_->least_tile_costs(
        {view_, shared_.of(rows), std::exchange(is_first_, false), changed_cells_}, screened_);
    changed_cells_.clear();
    for (const std::uint32_t tile : changed_tiles_) change_of_[tile] = Change::kNone;
    changed_tiles_.clear();
  }

  void begin_row(std::size_t index) override {
    row_ = rows_[index];
    const bool is_huge = screens_ && std::ranges::max(row_, {}, &Term::count).count > kSurelyRising;
    slack_ = may_round_down_ || is_huge ? 2 * cost_error(row_, view_) : 0;
    std::ranges::fill(is_fresh_, screens_ ? 0 : 1);
    double* bounds = bounds_.leaves();
    if (screens_) {
      std::copy_n(&screened_[index * tiles_], tiles_, bounds);
      for (const std::uint32_t tile : changed_tiles_) {
        bounds[tile] -= change_of_[tile] == Change::kFell ? kNoCost : slack_;
      }
    } else {
      for (std::size_t tile = 0; tile < tiles_; ++tile) bounds[tile] = cost_tile(tile);
    }
    bounds_.rebuild();
    hidden_.clear();
    stale_.clear();
  }

  void cheapest(std::span<const std::uint32_t> excluded, std::size_t count,
                std::vector<std::uint32_t>& groups) override {
    const auto before = static_cast<std::ptrdiff_t>(groups.size());
    catch_up();
    for (const std::uint32_t group : excluded) {
      refresh(group / kTileGroups);
      hide(group);
    }
    while (count > 0) {
      const std::size_t tile = bounds_.least_tile();
      if (refresh(tile)) continue;
      const std::size_t first = tile * kTileGroups;
      const auto group =
          static_cast<std::uint32_t>(first + loops_.find_in_tile(&costs_[first], bounds_[tile]));
      groups.push_back(group);
      if (--count > 0) hide(group);
    }
    std::sort(groups.begin() + before, groups.end());
  }

  void price(std::span<const std::uint32_t> groups, double* costs) override {
    loops_.costs_of_groups(view_, row_.data(), row_.size(), groups.data(), groups.size(), costs);
  }

  void affordable(double limit, std::size_t most, std::vector<Offer>& offers) override {
    catch_up();
    for (std::size_t tile = 0; tile < tiles_ && most > 0; ++tile) {
      if (bounds_[tile] > limit) continue;
      refresh(tile);
      const std::size_t end = std::min((tile + 1) * kTileGroups, loads_.groups());
      for (std::size_t group = tile * kTileGroups; group < end && most > 0; ++group) {
        if (costs_[group] > limit) continue;
        offers.push_back({costs_[group], static_cast<std::uint32_t>(group)});
        --most;
      }
    }
  }

  void changed(CountRow row, std::span<const std::uint32_t> groups, bool removed) override {
    const Change change = removed ? Change::kFell : Change::kRose;
    for (const std::uint32_t group : groups) {
      const auto tile = static_cast<std::uint32_t>(group / kTileGroups);
      stale_.push_back({tile, change});
      if (!screens_) continue;
      if (change_of_[tile] == Change::kNone) changed_tiles_.push_back(tile);
      change_of_[tile] = std::max(change_of_[tile], change);
      for (const Term& term : row) {
        changed_cells_.push_back(static_cast<std::uint32_t>(term.column * view_.stride + group));
        if (view_.loads[changed_cells_.back()] > kSurelyRising) allow_for_rounding();
      }
    }
  }

 private:
  enum class Change : char { kNone, kRose, kFell };
  struct Stale {
    std::uint32_t tile;
    Change change;
  };

  /// Where a load and a count are both below this, one more token outweighs the error of a cost.
  static constexpr std::uint32_t kSurelyRising = 1 << 24;

  void allow_for_rounding() {
    may_round_down_ = true;
    slack_ = 2 * cost_error(row_, view_);
  }

  double cost_tile(std::size_t tile) {
    return loops_.tile_costs(view_, row_.data(), row_.size(), tile, &costs_[tile * kTileGroups]);
  }

  /// Returns whether the tile was stale.
  bool refresh(std::size_t tile) {
    if (std::exchange(is_fresh_[tile], 1) != 0) return false;
    bounds_.set(tile, cost_tile(tile));
    return true;
  }

  /// Takes a group of a fresh tile out of the running, until catch_up().
  void hide(std::uint32_t group) {
    hidden_.push_back({std::exchange(costs_[group], kNoCost), group});
    const std::size_t tile = group / kTileGroups;
    bounds_.set(tile, loops_.least_of_tile(&costs_[tile * kTileGroups]));
  }

  /// Undoes the last question, and allows for the changes since. A new row needs neither.
  void catch_up() {
    for (const auto [cost, group] : hidden_) {
      costs_[group] = cost;
      bounds_.set(group / kTileGroups, std::min(cost, bounds_[group / kTileGroups]));
    }
    for (const auto [tile, change] : stale_) {
      is_fresh_[tile] = 0;
      if (change == Change::kFell || !screens_) {
        bounds_.set(tile, -kNoCost);
      } else if (slack_ > 0) {
        bounds_.set(tile, bounds_[tile] - slack_);
      }
    }
    hidden_.clear();
    stale_.clear();
  }

  const ColumnLoads& loads_;
  Backend* backend_;
  const cpu::ColumnKernels& loops_;
  LoadsView view_;
  std::size_t tiles_;
  bool screens_;
  std::size_t batch_;

  // The row in hand.
  std::span<const CountRow> rows_;
  CountRow row_;
  double slack_ = 0;
  TileBounds bounds_;
  LargeVector<double> costs_;  // of the groups in fresh tiles
  std::vector<char> is_fresh_;
  std::vector<Offer> hidden_;
  std::vector<Stale> stale_;

  // With a screen: the least cost of each announced row in each tile, and what has changed since.
  SharedTerms shared_;
  LargeVector<double> screened_;
  std::vector<Change> change_of_;
  std::vector<std::uint32_t> changed_tiles_;
  std::vector<std::uint32_t> changed_cells_;
  bool is_first_ = true;
  bool may_round_down_ = false;
};

}  // namespace

std::unique_ptr<Chooser> make_tile_chooser(const ColumnLoads& loads, const cpu::Kernels& kernels,
                                           Backend* screen, std::size_t batch) {
  return std::make_unique<TileChooser>(loads, kernels, screen, batch);
}

}  // namespace divgroup
