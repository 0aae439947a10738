#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "grouping/entropy/many_columns/chooser.hpp"

namespace divgroup {

/// Calls `visit(row, words)` for each run of words with equal rows in turn, with the chooser at
/// that row. A long run comes in pieces. A word will ask for about `picks` groups.
void visit_runs(std::span<const std::uint32_t> words,
                const std::function<CountRow(std::uint32_t)>& row_of, std::size_t picks,
                Chooser& chooser, const Tick& tick,
                const std::function<void(CountRow, std::span<const std::uint32_t>)>& visit);

}  // namespace divgroup
