#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "divgroup/files.hpp"
#include "io/line_reader.hpp"

namespace divgroup {

/// What sets a counts file apart from a grouping file.
struct TableKind {
  std::string_view value;  ///< What messages call the second column.
  std::string_view flag;   ///< The option that settles the format.
  std::string_view stage;  ///< What progress reports call the reading.
  bool allows_labels = false;
};

/// How one file is to be read.
struct TableLayout {
  TableFormat format = TableFormat::kTab;
  std::size_t heading_lines = 0;  ///< Titles and the header.
  bool labels = false;            ///< The values are names, not numbers.
  bool index_column = false;      ///< Each row starts with its number, as pandas writes it.
  bool quoted = false;            ///< Quotes around a word are those of CSV, not part of it.
  bool thousands = false;         ///< Plainly whole values show that 1,234 is one too.
};

/// Works the layout out from the file's first lines, of which there must be some.
TableLayout detect_layout(const InputFile& file, std::span<const Line> sample,
                          const TableKind& kind, TableFormat requested);

/// A data line, trimmed and without its index. Empty if all its cells are.
std::string_view data_row(std::string_view line, const TableLayout& layout);

}  // namespace divgroup
