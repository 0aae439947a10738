#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "backend/cross_check.hpp"
#include "divgroup/diverse.hpp"
#include "grouping/entropy/many_columns/chooser.hpp"

// Grouping for the highest conditional entropy of a table of counts, with K groups a word.
namespace divgroup {

struct ColumnOptions {
  std::size_t groups = 0;  ///< From `per_word` to the number of words.
  std::size_t per_word = 1;
  double tolerance = kDefaultTolerance;
  unsigned effort = kDefaultEffort;

  /// `per_word` groups for each word, or none. A word that has kNoGroup anywhere is placed afresh.
  std::span<const std::uint32_t> initial = {};

  /// Other words, which load their groups and never move. `fixed` has `per_word` groups for each,
  /// with kNoGroup in any place. Only `group_of` is then of use in the result.
  std::span<const std::uint32_t> fixed = {};
  std::function<CountRow(std::size_t)> fixed_row = {};
};

struct ColumnResult {
  std::vector<std::uint32_t> group_of;
  double entropy_bits = 0;  ///< Conditional, as the bound is.
  double bound_bits = 0;
  std::size_t rounds = 0;  ///< Of moves and exchanges.
};

ColumnResult search_columns(const CountTable& table, const ColumnOptions& options,
                            const ChooserMaker& make_chooser, const Tick& tick);

/// A little fewer than there are.
std::size_t estimate_different_rows(const CountTable& table);

/// Compares two back ends' least_tile_costs().
CrossCheck check_tile_costs;

}  // namespace divgroup
