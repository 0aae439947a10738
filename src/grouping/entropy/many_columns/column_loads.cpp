#include "grouping/entropy/many_columns/column_loads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "divgroup/error.hpp"
#include "divgroup/limits.hpp"

namespace divgroup {
namespace {

const double* small_costs() {
  static const auto costs = [] {
    std::array<double, kSmallCounts * kSmallLoads> table = {};
    for (std::size_t count = 1; count < kSmallCounts; ++count) {
      for (std::size_t load = 0; load < kSmallLoads; ++load) {
        table[count * kSmallLoads + load] =
            token_cost(static_cast<double>(count), static_cast<double>(load));
      }
    }
    return table;
  }();
  return costs.data();
}

/// For a count of either sign.
double cost_of_change(double count, double load) {
  return count == 0 ? 0 : count * token_cost(std::abs(count), std::min(load, load + count));
}

}  // namespace

ColumnLoads::ColumnLoads(std::span<const double> weights, std::size_t groups) : groups_(groups) {
  // With an odd number of tiles, a group's loads fall in different sets of the cache.
  const std::size_t stride = round_up(groups, kTileGroups) | kTileGroups;
  if (weights.size() > limits::kLoads / stride) {
    throw InputError(fmt::format(
        "{} columns of {} groups pass the limit of {} loads; use fewer sources or groups",
        weights.size(), groups, limits::kLoads));
  }
  loads_.assign(weights.size() * stride, 0);
  small_.assign(loads_.size(), 0);
  for (std::size_t column = 0; column < weights.size(); ++column) {
    std::fill_n(loads_.data() + column * stride + groups, stride - groups, kPaddingLoad);
    std::fill_n(small_.data() + column * stride + groups, stride - groups, kSmallLoads);
  }
  view_ = {loads_.data(), small_.data(), weights.data(), small_costs(), weights.size(), stride};
}

double ColumnLoads::cost_to_add(CountRow row, std::uint32_t group) const {
  double cost = 0;
  for (const auto [column, tokens] : row) {
    const auto count = static_cast<double>(tokens);
    cost += view_.weights[column] * count * token_cost(count, of_column(column)[group]);
  }
  return cost;
}

double ColumnLoads::cost_of_member(CountRow row, std::uint32_t group) const {
  double cost = 0;
  for (const auto [column, tokens] : row) {
    const auto count = static_cast<double>(tokens);
    cost += view_.weights[column] * count * token_cost(count, of_column(column)[group] - count);
  }
  return cost;
}

double ColumnLoads::cost_to_exchange(CountRow first, std::uint32_t first_group, CountRow second,
                                     std::uint32_t second_group) const {
  double cost = 0;
  while (!first.empty() || !second.empty()) {
    const std::uint32_t column = std::min(first.empty() ? UINT32_MAX : first.front().column,
                                          second.empty() ? UINT32_MAX : second.front().column);
    const auto take = [&](CountRow& row) {
      if (row.empty() || row.front().column != column) return 0.0;
      return static_cast<double>(std::exchange(row, row.subspan(1)).front().count);
    };
    const double moved = take(first) - take(second);
    cost += view_.weights[column] * (cost_of_change(-moved, of_column(column)[first_group]) +
                                     cost_of_change(moved, of_column(column)[second_group]));
  }
  return cost;
}

double cost_error(CountRow row, const LoadsView& view) {
  double tokens = 0;
  for (const auto [column, count] : row)
    tokens += view.weights[column] * static_cast<double>(count);
  return tokens * kTokenCostError;
}

}  // namespace divgroup
