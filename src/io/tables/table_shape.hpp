#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "io/tables/table_layout.hpp"

// Which separator, and how many columns, a table's first lines speak for.
namespace divgroup {

struct Fit {
  RowShape shape;
  std::size_t lines = 0;          ///< How many speak for it.
  bool labels = false;            ///< Whether they do so only if the values need not be numbers.
  std::optional<RowShape> rival;  ///< Fits as many lines, and is as likely.
};

/// Whether the line is plainly a row of that shape.
bool fits(const Line& line, const RowShape& shape, bool labels);

/// The best reading as two columns.
Fit fit_pair(std::span<const Line> sample, const TableRequest& request);

/// The best reading as three columns or more. Which of them to read is left open.
Fit fit_wide(std::span<const Line> sample, const TableRequest& request);

/// Whether values are labels, if so many of `rows` are numbers, and the last is or is not one. A
/// few titles above a few rows, or a stray word among numbers, do not make labels.
constexpr bool are_labels(std::size_t rows, std::size_t numbers, bool ends_in_number) {
  return rows > (ends_in_number ? 8 : 2) * numbers;
}

}  // namespace divgroup
