#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "io/stream/line_reader.hpp"

// One line of a text file of vectors.
namespace divgroup {

struct VectorRowShape {
  char separator = ' ';       ///< Between numbers. A space stands for any white space.
  bool tabbed = false;        ///< A line's first tab ends its word.
  bool bare = false;          ///< There are no words.
  bool index_column = false;  ///< Each row starts with its number, as pandas and R write it.

  /// The line without its index, and without the empty cells that spreadsheets add.
  [[nodiscard]] std::string_view body(std::string_view line) const;
};

std::optional<float> parse_value(std::string_view field);

/// How many fields at the end of a line are numbers. The first field is a word, whatever it holds.
std::size_t count_trailing_numbers(std::string_view line, char separator);

/// Fills `values` from the last fields of the line, and returns the rest, which is the word.
std::string_view parse_row(const InputFile& file, const Line& line, const VectorRowShape& shape,
                           std::span<float> values);

}  // namespace divgroup
