#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "grouping/entropy/many_columns/chooser.hpp"

namespace divgroup {
namespace {

constexpr float kSieved = std::numeric_limits<float>::infinity();

// Single-precision estimates rule most groups out, and exact costs settle any doubt.
//
// Each column has a *base* B, one of its middling loads, and a group's *height* there is ln(L / B).
// The slope of token_cost(n, L) in ln L is ln(1 + x) / x with x = n / L, and changes by at most
// half as much as x. So a row's cost, less its cost at the bases, is the sum of its weighted counts
// times the slopes at the bases times the heights h, give or take h^2 / 4 times the greatest x for
// each token. The groups in contention are mostly near the bases, where that leaves little doubt.
class SieveChooser final : public Chooser {
 public:
  SieveChooser(const ColumnLoads& loads, const cpu::Kernels& kernels)
      : loads_(loads),
        view_(loads.view()),
        loops_(kernels.columns),
        fallback_(make_tile_chooser(loads, kernels)),
        columns_(view_.columns),
        heights_(view_.columns * view_.stride),
        rounded_(heights_.size()),
        terms_(view_.columns),
        size_(round_up(loads.groups(), kTileGroups)),
        low_(size_),
        high_(size_) {}

  void begin_row(CountRow row, std::size_t /*index*/) override {
    row_ = row;
    has_fallen_back_ = is_estimated_ = false;
  }

  void cheapest(std::span<const std::uint32_t> excluded, std::size_t count,
                std::vector<std::uint32_t>& groups) override {
    if (has_fallen_back_ || count > kMostKept / 2 || !estimate()) {
      return fall_back().cheapest(excluded, count, groups);
    }
    for (const std::uint32_t group : excluded) low_[group] = high_[group] = kSieved;
    if (!keep_up_to(widened(loops_.bound_rank(high_.data(), size_, count)))) {
      return fall_back().cheapest(excluded, count, groups);
    }
    is_estimated_ = excluded.empty();
    const std::size_t before = groups.size();
    groups.resize(before + count);
    std::uint32_t places = cheapest_kept(count);
    for (std::size_t at = before; at < before + count; ++at, places &= places - 1)
      groups[at] = kept_.groups[std::countr_zero(places)];
  }

  void price(std::span<const std::uint32_t> groups, double* costs) override {
    loops_.costs_of_groups(view_, row_.data(), row_.size(), groups.data(), groups.size(), costs);
  }

  void affordable(double limit, std::size_t most, std::vector<Offer>& offers) override {
    if (has_fallen_back_ || !(is_estimated_ || estimate()) ||
        !keep_up_to(widened(static_cast<float>(limit - cost_at_bases())))) {
      return fall_back().affordable(limit, most, offers);
    }
    price({kept_.groups, kept_.size}, costs_.data());
    for (std::size_t at = 0; at < kept_.size && most > 0; ++at) {
      if (costs_[at] > limit) continue;
      offers.push_back({costs_[at], kept_.groups[at]});
      --most;
    }
  }

  void changed(CountRow row, std::span<const std::uint32_t> groups, bool removed) override {
    if (has_fallen_back_) fallback_->changed(row, groups, removed);
    is_estimated_ = false;
    for (const auto [index, tokens] : row) {
      Column& column = columns_[index];
      const auto count = static_cast<double>(static_cast<std::int64_t>(tokens));
      column.tokens_left -= count * static_cast<double>(groups.size());
      if (column.tokens_left <= 0) continue;
      const double* loads = view_.loads + index * view_.stride;
      double* heights = heights_.data() + index * view_.stride;
      float* rounded = rounded_.data() + index * view_.stride;
      const double ratio = count * column.inverse_of_least;
      const double drift = column.drift + ratio * ratio * ratio / 8 + 0x1p-46;
      if (!removed && ratio <= kSmallStep && drift <= kMostDrift) {
        column.drift = drift;
#pragma GCC unroll 4
        for (const std::uint32_t group : groups)
          rounded[group] = static_cast<float>(heights[group] += count / (loads[group] - count / 2));
        continue;
      }
      if (drift > kMostDrift && ratio <= kSmallStep) column.tokens_left = 0;
      for (const std::uint32_t group : groups) {
        const double load = at_least_one(loads[group]);
        heights[group] = natural_log(load * column.inverse_of_base);
        rounded[group] = static_cast<float>(heights[group]);
        if (removed) column.inverse_of_least = std::max(column.inverse_of_least, 1 / load);
      }
    }
  }

 private:
  static constexpr std::size_t kMostKept = kTileGroups;

  /// Up to this x, a height rises by x / (1 + x / 2), which is within x^3 / 8 of ln(1 + x).
  static constexpr double kSmallStep = 0x1p-9;
  static constexpr double kMostDrift = 0x1p-26;

  struct Column {
    double base = 0;
    double inverse_of_base = 0;
    double inverse_of_least = 0;  ///< No load is less, if 0 counts as 1.
    double drift = 0;             ///< No height is further from the truth.
    double tokens_left = 0;       ///< That may come or go until it needs a new base.
  };

  Chooser& fall_back() {
    if (!std::exchange(has_fallen_back_, true)) fallback_->begin_row(row_, 0);
    return *fallback_;
  }

  void find_base(std::uint32_t index) {
    const std::size_t first = index * view_.stride;
    const double* loads = view_.loads + first;
    std::array<double, 9> sample = {};
    for (std::size_t at = 0; at < sample.size(); ++at)
      sample[at] = loads[(2 * at + 1) * loads_.groups() / (2 * sample.size())];
    std::ranges::nth_element(sample, sample.begin() + sample.size() / 2);
    const double base = sample[sample.size() / 2];
    const double least = loops_.take_heights(loads, size_, base, &heights_[first]);
    float* rounded = &rounded_[first];
    std::copy_n(&heights_[first], loads_.groups(), rounded);
    std::fill(rounded + loads_.groups(), rounded + size_, kSieved);
    const auto groups = static_cast<double>(loads_.groups());
    columns_[index] = {base, 1 / at_least_one(base), 1 / at_least_one(least), 0x1p-40,
                       groups * (1 + base / 128)};
  }

  /// Returns false if the row is too heavy for its estimates to tell much.
  bool estimate() {
    const double rounding = static_cast<double>(row_.size() + 8) * 0x1p-23;
    double tokens = 0;
    double ratio = 0;
    double error = 0;  // the part that does not depend on the heights
    cpu::Heights* term = terms_.data();
    for (const auto [index, whole] : row_) {
      const Column& column = columns_[index];
      if (column.tokens_left <= 0) find_base(index);
      const auto count = static_cast<double>(static_cast<std::int64_t>(whole));
      const double weight = view_.weights[index] * count;
      const double x = count * column.inverse_of_base;
      const double most_x = count * column.inverse_of_least;
      // The slope's next term and rounding are a share of |h|, which is at most 8 h^2 + 1 / 32.
      const double share = x * x * x / 4 + rounding;
      tokens += weight;
      ratio = std::max(ratio, most_x);
      error += weight * (share / 32 + 2 * column.drift);
      *term++ = {rounded_.data() + index * view_.stride,
                 static_cast<float>(weight * (1 - x * (1.0 / 2 - x * (1.0 / 3)))),
                 static_cast<float>(weight * (most_x * (1.0 / 4) + 8 * share) * (9.0 / 8))};
    }
    if (ratio > 0.5 || rounding > 1.0 / 32) return false;
    // More than the error of two estimates and two costs, whose series stops before x^4 / 20.
    slack_ = 3 * error + 4 * tokens * std::min(kTokenCostError, 1e-12 + ratio * ratio * ratio / 8);
    loops_.estimate(terms_.data(), row_.size(), size_, low_.data(), high_.data());
    return true;
  }

  [[nodiscard]] double cost_at_bases() const {
    double cost = 0;
    for (const auto [index, tokens] : row_) {
      const auto count = static_cast<double>(tokens);
      cost += view_.weights[index] * count * token_cost(count, columns_[index].base);
    }
    return cost;
  }

  /// A group whose low estimate is above this costs more than any whose high one is `estimate`.
  [[nodiscard]] float widened(float estimate) const {
    return static_cast<float>(estimate + slack_ + std::abs(estimate) * 0x1p-22);
  }

  /// Returns false if there are too many.
  bool keep_up_to(float limit) {
    if (limit == kSieved) return false;
    loops_.keep_up_to(low_.data(), high_.data(), size_, limit, kept_);
    return kept_.size <= kMostKept;
  }

  /// A bit for each of the cheapest kept groups, and perhaps for some later ones.
  std::uint32_t cheapest_kept(std::size_t count) {
    if (kept_.size == count) return UINT32_MAX;
    auto [chosen, perhaps] = loops_.rank_kept(kept_, count, static_cast<float>(slack_));
    if (perhaps == chosen) return chosen;
    std::size_t size = 0;
    for (std::uint32_t left = perhaps & ~chosen; left != 0; left &= left - 1)
      doubtful_[size++] = kept_.groups[std::countr_zero(left)];
    const std::size_t wanted = count - static_cast<std::size_t>(std::popcount(chosen));
    price({doubtful_.data(), size}, costs_.data());
    std::uint64_t winners = loops_.cheapest_lanes(costs_.data(), size, wanted);
    for (std::uint32_t left = perhaps & ~chosen; winners != 0; left &= left - 1, winners /= 2)
      chosen |= winners % 2 == 1 ? left & -left : 0;
    return chosen;
  }

  const ColumnLoads& loads_;
  LoadsView view_;
  const cpu::ColumnKernels& loops_;
  std::unique_ptr<Chooser> fallback_;
  std::vector<Column> columns_;
  LargeVector<double> heights_;
  LargeVector<float> rounded_;  // the same

  // The row in hand.
  CountRow row_;
  bool has_fallen_back_ = false;
  bool is_estimated_ = false;
  std::vector<cpu::Heights> terms_;
  std::size_t size_;        // the groups, in whole tiles
  LargeVector<float> low_;  // NaN for the padding
  LargeVector<float> high_;
  double slack_ = 0;
  cpu::KeptGroups kept_ = {};
  std::array<std::uint32_t, kMostKept> doubtful_ = {};
  std::array<double, kMostKept> costs_ = {};
};

}  // namespace

std::unique_ptr<Chooser> make_sieve_chooser(const ColumnLoads& loads, const cpu::Kernels& kernels) {
  return std::make_unique<SieveChooser>(loads, kernels);
}

}  // namespace divgroup
