#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/tile_costs.hpp"
#include "support/large_vector.hpp"

namespace divgroup {

/// The load of every group in every column.
class ColumnLoads {
 public:
  /// Throws InputError past limits::kLoads.
  ColumnLoads(std::span<const double> weights, std::size_t groups);

  ColumnLoads(const ColumnLoads&) = delete;
  ColumnLoads& operator=(const ColumnLoads&) = delete;

  void add(CountRow row, std::uint32_t group) { change(row, {&group, 1}, 1); }
  void add(CountRow row, std::span<const std::uint32_t> groups) { change(row, groups, 1); }
  void remove(CountRow row, std::uint32_t group) { change(row, {&group, 1}, -1); }

  [[nodiscard]] std::size_t groups() const { return groups_; }
  [[nodiscard]] const LoadsView& view() const { return view_; }
  [[nodiscard]] std::span<const double> of_column(std::size_t column) const {
    return std::span(loads_).subspan(column * view_.stride, groups_);
  }

  [[nodiscard]] double cost_to_add(CountRow row, std::uint32_t group) const;

  /// What cost_to_add() would be once the group has so many more copies of the row.
  [[nodiscard]] double cost_after_copies(CountRow row, std::uint32_t group,
                                         std::uint64_t copies) const {
    double cost = 0;
    for (const auto [column, tokens] : row) {
      const std::size_t cell = column * view_.stride + group;
      const auto count = static_cast<double>(static_cast<std::int64_t>(tokens));
      const std::uint64_t small = small_[cell] + copies * tokens;
      cost += view_.weights[column] * count *
              (tokens < kSmallCounts && small < kSmallLoads
                   ? view_.small_costs[tokens * kSmallLoads + small]
                   : token_cost(count, loads_[cell] + static_cast<double>(copies * tokens)));
    }
    return cost;
  }

  /// What it would cost to put a row back that is in the group now.
  [[nodiscard]] double cost_of_member(CountRow row, std::uint32_t group) const;

  /// What it would cost for a row in one group and a row in another to trade places.
  [[nodiscard]] double cost_to_exchange(CountRow first, std::uint32_t first_group, CountRow second,
                                        std::uint32_t second_group) const;

 private:
  void change(CountRow row, std::span<const std::uint32_t> groups, double sign) {
    for (const auto [column, count] : row) {
      const double step = sign * static_cast<double>(static_cast<std::int64_t>(count));
      const double never_small = kSmallLoads + std::max(step, 0.0);  // neither before nor after
      double* loads = loads_.data() + column * view_.stride;
      std::uint8_t* small = small_.data() + column * view_.stride;
#pragma GCC unroll 4
      for (const std::uint32_t group : groups) {
        const double load = loads[group] += step;
        if (load < never_small) small[group] = small_load(load);
      }
    }
  }

  std::size_t groups_;
  LargeVector<double> loads_;  // whole numbers, which are exact up to limits::kTotalCount
  LargeVector<std::uint8_t> small_;
  LoadsView view_;
};

/// No cost of the row is further than this from the true one.
double cost_error(CountRow row, const LoadsView& view);

}  // namespace divgroup
