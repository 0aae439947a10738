#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "grouping/entropy/many_columns/chooser.hpp"
#include "support/prefetch.hpp"

namespace divgroup {
namespace {

constexpr float kSieved = std::numeric_limits<float>::infinity();

// Single-precision estimates rule most groups out, and exact costs settle any doubt.
//
// Each column has a *base* B, one of its middling loads, and a group's *height* there is ln(L / B).
// The slope of token_cost(n, L) in ln L is ln(1 + x) / x with x = n / L, which lies from 1 - x / 2
// to 1. So a row's cost, less its cost at the bases, is the sum of its weighted counts times the
// heights, give or take x / 2 of each term. Rounding is a share of each term too. The groups in
// contention are mostly level with the bases, where that leaves little doubt.
class SieveChooser final : public Chooser {
 public:
  SieveChooser(const ColumnLoads& loads, const cpu::Kernels& kernels,
               std::unique_ptr<Chooser> fallback)
      : loads_(loads),
        view_(loads.view()),
        loops_(kernels.columns),
        fallback_(std::move(fallback)),
        columns_(view_.columns),
        heights_(view_.columns * view_.stride),
        terms_(view_.columns),
        size_(round_up(loads.groups(), kTileGroups)),
        low_(size_),
        high_(size_) {}

  [[nodiscard]] std::size_t batch() const override { return fallback_->batch(); }

  void announce(std::span<const CountRow> rows) override {
    rows_ = rows;
    fallback_->announce(rows);
  }

  void begin_row(std::size_t index) override {
    index_ = index;
    row_ = rows_[index];
    has_fallen_back_ = is_estimated_ = false;
    if (index + 2 < rows_.size()) prefetch(rows_[index + 2].data(), rows_[index + 2].size_bytes());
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
    if (kept_ > count) keep_by_estimate(count);
    if (kept_ > count) keep_by_cost(count);
    groups.insert(groups.end(), groups_.data(), groups_.data() + count);
  }

  void price(std::span<const std::uint32_t> groups, double* costs) override {
    loops_.costs_of_groups(view_, row_.data(), row_.size(), groups.data(), groups.size(), costs);
  }

  void affordable(double limit, std::size_t most, std::vector<Offer>& offers) override {
    if (has_fallen_back_ || !(is_estimated_ || estimate()) ||
        !keep_up_to(widened(static_cast<float>(limit - cost_at_bases())))) {
      return fall_back().affordable(limit, most, offers);
    }
    price(std::span(groups_).first(kept_), costs_.data());
    for (std::size_t at = 0; at < kept_ && most > 0; ++at) {
      if (costs_[at] > limit) continue;
      offers.push_back({costs_[at], groups_[at]});
      --most;
    }
  }

  void changed(CountRow row, std::span<const std::uint32_t> groups, bool removed) override {
    if (has_fallen_back_) fallback_->changed(row, groups, removed);
    is_estimated_ = false;
    for (const auto [index, tokens] : row) {
      Column& column = columns_[index];
      const auto count = static_cast<double>(static_cast<std::int64_t>(tokens));
      column.changes_left -= static_cast<std::ptrdiff_t>(groups.size());
      column.error += 0x1p-23;
      column.growth += count * column.inverse;
      if (removed || count * column.inverse > kSeriesRatio) column.changes_left = 0;
      if (column.changes_left <= 0) continue;
      const double* loads = view_.loads + index * view_.stride;
      float* heights = heights_.data() + index * view_.stride;
      for (const std::uint32_t group : groups) {
        heights[group] += static_cast<float>(count / (loads[group] - count / 2));
      }
    }
  }

 private:
  static constexpr std::size_t kMostKept = kTileGroups;

  /// ln(1 + x) is x / (1 + x / 2) to within this share, up to kSeriesRatio.
  static constexpr double kStepError = 0x1p-15;

  struct Column {
    double base = 0;
    double inverse = 0;               ///< Of the least load, or 1.
    double growth = 0;                ///< No height has risen by more.
    double error = 0;                 ///< Of a height, as a share of its size plus the growth.
    std::ptrdiff_t changes_left = 0;  ///< Until it needs a new base.
  };

  Chooser& fall_back() {
    if (!std::exchange(has_fallen_back_, true)) fallback_->begin_row(index_);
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
    std::fill(&heights_[first] + loads_.groups(), &heights_[first] + size_, kSieved);
    columns_[index] = {base, 1 / at_least_one(least), 0, kStepError,
                       16 * static_cast<std::ptrdiff_t>(loads_.groups())};
  }

  /// Returns false if the row is too heavy for its estimates to tell much.
  bool estimate() {
    double tokens = 0;
    double ratio = 0;
    double error = 0;
    double growth = 0;
    cpu::Heights* term = terms_.data();
    for (const auto [index, whole] : row_) {
      const Column& column = columns_[index];
      if (column.changes_left <= 0) find_base(index);
      const auto count = static_cast<double>(static_cast<std::int64_t>(whole));
      tokens += view_.weights[index] * count;
      growth += view_.weights[index] * count * column.growth;
      ratio = std::max(ratio, count * column.inverse / 2);
      error = std::max(error, column.error);
      *term++ = {heights_.data() + index * view_.stride,
                 static_cast<float>(view_.weights[index] * count)};
    }
    const double share = error + ratio + static_cast<double>(row_.size() + 8) * 0x1p-23;
    if (share > 0.25) return false;
    // Twice the error of two costs: the series' next term is below the ratio's cube.
    slack_ =
        4 * (tokens * std::min(kTokenCostError, 1e-12 + ratio * ratio * ratio) + error * growth);
    loops_.estimate(terms_.data(), row_.size(), size_, static_cast<float>(share * (1 + error)),
                    low_.data(), high_.data());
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
    kept_ = loops_.list_up_to(low_.data(), size_, limit, groups_.data());
    return kept_ <= kMostKept;
  }

  void keep_by_estimate(std::size_t count) {
    std::array<float, kMostKept> estimates;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    estimates.fill(kSieved);
    for (std::size_t at = 0; at < kept_; ++at) estimates[at] = high_[groups_[at]];
    const float limit = widened(loops_.bound_rank(estimates.data(), kMostKept, count));
    const std::size_t size = std::exchange(kept_, 0);
    for (std::size_t at = 0; at < size; ++at) {
      groups_[kept_] = groups_[at];
      kept_ += low_[groups_[at]] <= limit ? 1 : 0;
    }
  }

  void keep_by_cost(std::size_t count) {
    price(std::span(groups_).first(kept_), costs_.data());
    const std::size_t size = std::exchange(kept_, 0);
    for (std::uint64_t lanes = loops_.cheapest_lanes(costs_.data(), size, count); lanes != 0;
         lanes &= lanes - 1) {
      groups_[kept_++] = groups_[static_cast<std::size_t>(std::countr_zero(lanes))];
    }
  }

  const ColumnLoads& loads_;
  LoadsView view_;
  const cpu::ColumnKernels& loops_;
  std::unique_ptr<Chooser> fallback_;
  std::vector<Column> columns_;
  LargeVector<float> heights_;

  // The row in hand.
  std::span<const CountRow> rows_;
  std::size_t index_ = 0;
  CountRow row_;
  bool has_fallen_back_ = false;
  bool is_estimated_ = false;
  std::vector<cpu::Heights> terms_;
  std::size_t size_;        // the groups, in whole tiles
  LargeVector<float> low_;  // NaN for the padding
  LargeVector<float> high_;
  double slack_ = 0;
  std::size_t kept_ = 0;
  std::array<std::uint32_t, 3 * kMostKept> groups_ = {};  // those kept, rising
  std::array<double, kMostKept> costs_ = {};
};

}  // namespace

std::unique_ptr<Chooser> make_sieve_chooser(const ColumnLoads& loads, const cpu::Kernels& kernels,
                                            std::unique_ptr<Chooser> fallback) {
  return std::make_unique<SieveChooser>(loads, kernels, std::move(fallback));
}

}  // namespace divgroup
