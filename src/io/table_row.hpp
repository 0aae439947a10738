#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "divgroup/files.hpp"

// One line of a two-column table, taken apart under a given format.
namespace divgroup {

struct Cells {
  std::string_view word;   ///< Trimmed, with any quotes still on. It may be empty.
  std::string_view value;  ///< Trimmed, without quotes.
  bool value_was_quoted = false;
};

/// The format's name on the command line.
std::string_view name_of(TableFormat format);

/// The byte between the cells; a space stands for any white space.
char separator_of(TableFormat format);

/// The line without white space at its ends, and without the empty cells that spreadsheets add.
std::string_view trim_row(std::string_view line, TableFormat format);

/// Splits a trimmed row at the separator nearest to the value, so the word keeps all others.
std::optional<Cells> split_row(std::string_view row, TableFormat format);

/// Whether the word holds a separator outside quotes, as it would if the row had more columns.
bool holds_separator(std::string_view word, TableFormat format);

/// Whether the cell is quoted as in CSV: in double quotes, with those inside it doubled.
bool is_quoted(std::string_view cell);

/// The text of a cell that is_quoted().
std::string unquote(std::string_view cell);

}  // namespace divgroup
