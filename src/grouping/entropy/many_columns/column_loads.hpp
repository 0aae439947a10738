#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/column_cost.hpp"
#include "support/large_vector.hpp"

namespace divgroup {

using CountRow = std::span<const Term>;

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

  /// What it would cost to put a row back that is in the group now.
  [[nodiscard]] double cost_of_member(CountRow row, std::uint32_t group) const;

  /// What it would cost for a row in one group and a row in another to trade places.
  [[nodiscard]] double cost_to_exchange(CountRow first, std::uint32_t first_group, CountRow second,
                                        std::uint32_t second_group) const;

 private:
  void change(CountRow row, std::span<const std::uint32_t> groups, double sign) {
    for (const auto [column, count] : row) {
      const double step = sign * static_cast<double>(static_cast<std::int64_t>(count));
      double* loads = loads_.data() + column * view_.stride;
      for (const std::uint32_t group : groups) {
        const double load = loads[group] += step;
        if (load >= kSmallLoads + std::max(step, 0.0)) continue;  // it was not small, and is not
        small_[column * view_.stride + group] =
            static_cast<std::uint8_t>(std::min<double>(load, kSmallLoads));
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
