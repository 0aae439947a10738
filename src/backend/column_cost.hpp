#pragma once

#include <cstddef>
#include <cstdint>

#include "divgroup/count_table.hpp"
#include "support/host_device.hpp"
#include "support/logarithm.hpp"

// What it costs to add a row of counts to a group. Every back end does these operations in this
// order, so all get the same bits.
//
// With f(x) = x ln x, adding n tokens to a column's load L raises the sum of f by f(L + n) - f(L).
// A *cost* leaves out the n nats of that which are the same in every group. It is summed over the
// row by rising column, each term times the column's weight.
namespace divgroup {

/// Groups are screened in *tiles* of this many.
inline constexpr std::size_t kTileGroups = 32;

/// The load of the groups that fill the last tile up. It costs more than any real one.
inline constexpr double kPaddingLoad = 0x1p60;

/// Up to this ratio of count to load, a series gives the cost.
inline constexpr double kSeriesRatio = 1.0 / 64;

/// The series' next term and all rounding come to less than this for each token.
inline constexpr double kTokenCostError = 4e-9;

/// A load of 0 has the logarithm and the inverse of 1, which token_cost() allows for.
DIVGROUP_HOST_DEVICE inline double at_least_one(double load) { return load > 0 ? load : 1; }

/// (f(L + n) - f(L)) / n - 1, for n >= 1. The true value rises with the load.
DIVGROUP_HOST_DEVICE inline double token_cost(double count, double load) {
  const double log = natural_log(at_least_one(load));
  const double x = count * (1 / at_least_one(load));
  if (x <= kSeriesRatio) return log + x * (1.0 / 2 + x * (-1.0 / 6 + x * (1.0 / 12)));
  return ((load + count) * natural_log(load + count) - load * log) * (1 / count) - 1;
}

/// token_cost() is tabulated below these, at [count * kSmallLoads + load].
inline constexpr std::size_t kSmallCounts = 64;
inline constexpr std::size_t kSmallLoads = 255;

inline std::uint8_t small_load(double load) {
  return static_cast<std::uint8_t>(load < kSmallLoads ? load : kSmallLoads);
}

/// The load of every group in every column, at [column * stride + group].
struct LoadsView {
  const double* loads = nullptr;
  const std::uint8_t* small = nullptr;  ///< The same, or kSmallLoads for any more.
  const double* weights = nullptr;
  const double* small_costs = nullptr;
  std::size_t columns = 0;
  std::size_t stride = 0;  ///< Whole tiles.
};

using Term = CountTable::Entry;

/// Rows of a table, which share their equal terms.
struct RowBatch {
  const Term* terms = nullptr;
  std::size_t term_count = 0;
  const std::uint32_t* term_of = nullptr;  ///< Each row's terms in turn.
  const std::uint32_t* ends = nullptr;     ///< Where each row stops in `term_of`.
  std::size_t rows = 0;
};

}  // namespace divgroup
