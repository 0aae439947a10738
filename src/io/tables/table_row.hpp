#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// One line of a table, taken apart at a separator, of which a space stands for any white space.
namespace divgroup {

/// Cuts the first cell off the text. It is trimmed, and keeps any quotes or brackets.
std::string_view take_cell(std::string_view& text, char separator);

/// All the cells of a line, trimmed and with any quotes still on, but for empty ones at its end.
void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells);

struct Cells {
  std::string_view word;   ///< Trimmed, with any quotes still on. It may be empty.
  std::string_view value;  ///< The same.
};

/// Splits a line of two columns at the separator nearest to the value, so the word keeps all
/// others.
std::optional<Cells> split_pair(std::string_view line, char separator, bool value_first);

/// Whether a line is an empty row, as spreadsheets save it.
bool is_empty_row(std::string_view line, char separator);

/// Whether the word of a pair might as well be two cells.
bool is_crowded(const Cells& cells, char separator, bool value_first);

/// How a quote is written inside quotes: doubled, or after a backslash as by Spark and R.
enum class Escape : char { kDoubled = '"', kBackslash = '\\' };

bool is_quoted(std::string_view cell, Escape escape);

inline bool is_quoted(std::string_view cell) {
  return cell.starts_with('"') &&
         (is_quoted(cell, Escape::kDoubled) || is_quoted(cell, Escape::kBackslash));
}

/// The trimmed text of a cell, quoted or not. Where both escapes fit, `likelier` is taken.
std::string unquote(std::string_view cell, Escape likelier = Escape::kDoubled);

/// The same without a copy, for a number or a name, in which no escape matters.
std::string_view inside_quotes(std::string_view cell);

}  // namespace divgroup
