#include <algorithm>
#include <bit>
#include <limits>
#include <set>
#include <tuple>
#include <utility>

#include "grouping/entropy/many_columns/chooser.hpp"

namespace divgroup {
namespace {

// With one column the true cost rises with the load, and a computed one is within cost_error() of
// it. So once a load costs twice that more than a limit, no heavier group is within the limit.
class LightestChooser final : public Chooser {
 public:
  explicit LightestChooser(const ColumnLoads& loads)
      : loads_(loads),
        load_of_(loads.of_column(0)),
        leaves_(std::bit_ceil(loads.groups())),
        least_(2 * leaves_, {kNoLoad, 0}) {
    for (std::uint32_t group = 0; group < loads.groups(); ++group) {
      by_load_.emplace(load_of_[group], group);
      write_leaf(group);
    }
  }

  void begin_row(CountRow row, std::size_t /*index*/) override {
    row_ = row;
    slack_ = 2 * cost_error(row_, loads_.view());
    priced_load_ = kNoLoad;
  }

  void cheapest(std::span<const std::uint32_t> excluded, std::size_t count,
                std::vector<std::uint32_t>& groups) override {
    best_.clear();
    for (auto at = by_load_.begin(); at != by_load_.end() && count > 0;) {
      const auto [load, group] = *at++;
      if (std::ranges::count(excluded, group) > 0) continue;
      const Offer offer = {cost_of(group), group};
      if (best_.size() == count && offer.cost > best_.back().cost + slack_) break;
      const auto place = std::ranges::upper_bound(best_, offer, [](Offer a, Offer b) {
        return std::tie(a.cost, a.group) < std::tie(b.cost, b.group);
      });
      if (std::cmp_equal(place - best_.begin(), count)) {
        at = by_load_.upper_bound({load, UINT32_MAX});  // the rest of this load lose the tie too
        continue;
      }
      best_.insert(place, offer);
      if (best_.size() > count) best_.pop_back();
    }
    std::ranges::sort(best_, {}, &Offer::group);
    for (const Offer& offer : best_) groups.push_back(offer.group);
  }

  void price(std::span<const std::uint32_t> groups, double* costs) override {
    for (const std::uint32_t group : groups) *costs++ = cost_of(group);
  }

  void affordable(double limit, std::size_t most, std::vector<Offer>& offers) override {
    double light = -1;
    double heavy = kNoLoad;
    const auto may_hold_one = [&](std::size_t node) {
      const auto [load, group] = least_[node];
      if (load > light && load < heavy) (cost_of(group) > limit + slack_ ? heavy : light) = load;
      return load <= light;
    };
    for (std::size_t node = 1; most > 0;) {  // depth first, from the left
      if (may_hold_one(node)) {
        if (node < leaves_) {
          node *= 2;
          continue;
        }
        const std::uint32_t group = least_[node].second;
        if (cost_of(group) <= limit) {
          offers.push_back({cost_of(group), group});
          --most;
        }
      }
      node >>= std::countr_one(node);
      if (node++ == 0) return;
    }
  }

  void changed(CountRow, std::span<const std::uint32_t> groups, bool) override {
    for (const std::uint32_t group : groups) {
      auto entry = by_load_.extract(least_[leaves_ + group]);
      entry.value().first = load_of_[group];
      by_load_.insert(by_load_.end(), std::move(entry));
      write_leaf(group);
    }
  }

 private:
  using Loaded = std::pair<double, std::uint32_t>;  // a load and its group

  static constexpr double kNoLoad = std::numeric_limits<double>::infinity();

  double cost_of(std::uint32_t group) {
    if (std::exchange(priced_load_, load_of_[group]) != load_of_[group])
      price_ = loads_.cost_to_add(row_, group);
    return price_;
  }

  void write_leaf(std::uint32_t group) {
    std::size_t node = leaves_ + group;
    least_[node] = {load_of_[group], group};
    for (; node > 1; node /= 2) least_[node / 2] = std::min(least_[node], least_[node ^ 1]);
  }

  const ColumnLoads& loads_;
  std::span<const double> load_of_;
  std::set<Loaded> by_load_;
  std::size_t leaves_;
  std::vector<Loaded> least_;  // a tree of the lightest, over the groups by id

  CountRow row_;
  double slack_ = 0;
  double priced_load_ = kNoLoad;
  double price_ = 0;
  std::vector<Offer> best_;
};

}  // namespace

std::unique_ptr<Chooser> make_lightest_chooser(const ColumnLoads& loads) {
  return std::make_unique<LightestChooser>(loads);
}

}  // namespace divgroup
