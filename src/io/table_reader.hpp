#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "divgroup/execution.hpp"
#include "io/line_reader.hpp"
#include "io/table_layout.hpp"

namespace divgroup {

/// Its views last until the next row is read.
struct TableRow {
  std::string_view word;
  std::string_view value;
  std::uint64_t line = 0;
};

/// Reads a table of words and values: a counts file or a grouping file, in any of their forms.
class TableReader {
 public:
  TableReader(InputFile& file, const TableKind& kind, TableFormat format,
              const Execution& execution);

  /// False at the end of the file. A line that is no row, or a file without one, is an InputError.
  bool next(TableRow& row);

  /// The row's value, which must be a whole number of 0 or more.
  std::uint64_t whole_value(const TableRow& row);

  [[nodiscard]] const TableLayout& layout() const { return layout_; }

 private:
  bool parse(const Line& line, TableRow& row);
  std::string_view without_quotes(std::string_view word, std::uint64_t line);
  void finish() const;

  InputFile& file_;
  TableKind kind_;
  bool detected_;
  const Execution& execution_;
  LineReader lines_;
  std::span<const Line> block_;
  TableLayout layout_;
  std::string unquoted_;
  std::uint64_t rows_ = 0;
  std::uint64_t first_quoted_line_ = 0;
  bool bare_quotes_ = false;
  bool told_of_thousands_ = false;
};

}  // namespace divgroup
