#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "grouping/entropy/many_columns/column_loads.hpp"

// The entropy of a token's group, given its column: the columns' entropies, weighted by their
// tokens.
namespace divgroup {

/// The tokens of all columns, each times its weight.
double weighted_tokens(const CountTable& table);

double conditional_entropy_bits(const CountTable& table, const ColumnLoads& loads,
                                std::size_t per_word);

double conditional_entropy_bits(const CountTable& table, std::span<const std::uint32_t> group_of,
                                std::size_t groups, std::size_t per_word);

/// The columns' own bounds, weighted likewise.
double conditional_bound_bits(const CountTable& table, std::size_t groups, std::size_t per_word);

}  // namespace divgroup
