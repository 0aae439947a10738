#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "divgroup/execution.hpp"
#include "io/line_reader.hpp"
#include "io/table_layout.hpp"

namespace divgroup {

struct TableRow {
  std::string_view word;
  std::string_view value;
  std::uint64_t number = 0;  ///< The value, unless the layout has labels.
  std::uint64_t line = 0;
};

/// Reads a table of words and values: a counts file or a grouping file, in any of their forms.
class TableReader {
 public:
  TableReader(InputFile& file, const TableKind& kind, TableFormat format,
              const Execution& execution);

  /// Calls `take(row, index)` for each row, where `index` is its word's place among the distinct
  /// words that are returned. A line that is no row, or a file without one, is an InputError.
  WordList read(const std::function<void(const TableRow&, std::uint32_t)>& take);

  [[nodiscard]] const TableLayout& layout() const { return layout_; }

 private:
  bool parse(const Line& line, TableRow& row);
  std::string_view without_quotes(std::string_view word, std::uint64_t line);
  std::uint64_t whole_value(const TableRow& row);
  void warn_of_quotes() const;

  InputFile& file_;
  TableKind kind_;
  bool detected_;
  const Execution& execution_;
  LineReader lines_;
  std::span<const Line> block_;
  TableLayout layout_;
  std::deque<std::string> unquoted_;  // words that the rows in hand point to
  std::uint64_t first_quoted_line_ = 0;
  bool bare_quotes_ = false;
  bool told_of_thousands_ = false;
};

}  // namespace divgroup
