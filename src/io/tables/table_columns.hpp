#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "io/tables/table_layout.hpp"

// Which two columns of a table to read.
namespace divgroup {

/// The two halves of "WORD,VALUE". Throws OptionError if there are not two.
std::array<std::string_view, 2> named_columns(const TableRequest& request);

/// The shape with the columns that the request names, or empty if the table lacks one.
std::optional<RowShape> requested_columns(RowShape shape, Header header,
                                          const TableRequest& request);

/// The shape with the columns that the header's names and the rows leave no doubt about.
std::optional<RowShape> evident_columns(RowShape shape, Header header, std::span<const Line> rows,
                                        Role role);

/// A guess to suggest: text for the words, and the most varied numbers or the fewest labels.
std::optional<RowShape> likely_columns(RowShape shape, std::span<const Line> rows, Role role);

}  // namespace divgroup
