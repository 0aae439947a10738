#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "grouping/entropy/many_columns/placement.hpp"

namespace divgroup {

struct TradeRules {
  double least_gain = 0;  ///< Of one operation.
  std::size_t round_words =
      0;  ///< A round visits this many of the heaviest words that share a group.
  std::size_t most_visits = 0;  ///< In all rounds.
};

/// Moves words to cheaper groups, and exchanges them with lighter words, until a round changes
/// nothing or the visits are spent. `heaviest_first` are the words with tokens. Returns the rounds.
std::size_t trade(const CountTable& table, std::span<const std::uint32_t> heaviest_first,
                  const TradeRules& rules, ColumnLoads& loads, Placement& placement,
                  const ChooserMaker& make_chooser, const Tick& tick);

}  // namespace divgroup
