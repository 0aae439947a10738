#pragma once

#include <span>
#include <string>
#include <vector>

#include "divgroup/execution.hpp"
#include "io/stream/line_reader.hpp"
#include "io/tables/layout.hpp"

namespace divgroup {

/// The rows of a table of counts, groups, scores or vectors, in any of their forms.
class TableReader {
 public:
  /// Settles the layout from the first lines. The file must be at its start.
  TableReader(InputFile& file, const TableRequest& request, const Execution& execution);

  [[nodiscard]] const InputFile& file() const { return file_; }
  [[nodiscard]] const TableRequest& request() const { return request_; }

  /// It has no values if the table has no rows.
  [[nodiscard]] const Layout& layout() const { return layout_; }

  /// What the header calls the values' columns, if there is one.
  [[nodiscard]] const std::vector<std::string>& value_names() const { return value_names_; }

  /// Some megabytes of rows, valid until the next call. Empty at the end of the file.
  std::span<const Line> next_rows();

  /// The line's cells. It is an InputError if there are too few or too many.
  void split(const Line& line, Row& cells) const;

 private:
  void settle_layout(const Execution& execution);

  InputFile& file_;
  TableRequest request_;
  bool drops_marks_;  // byte-order marks, which files that were joined end to end keep
  LineReader lines_;
  std::span<const Line> block_;
  std::vector<Line> rows_;
  Layout layout_;
  std::string header_;
  std::vector<std::string> value_names_;
};

}  // namespace divgroup
