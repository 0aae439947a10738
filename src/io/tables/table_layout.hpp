#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "divgroup/files.hpp"
#include "io/stream/line_reader.hpp"
#include "io/tables/column_names.hpp"
#include "io/tables/table_row.hpp"
#include "support/options.hpp"

namespace divgroup {

/// So many of a table's first lines tell its form.
inline constexpr std::size_t kSampleLines = 2000;

/// Which kind of table a file is to be, and what the caller says of its form.
struct TableRequest {
  Role role = Role::kCount;  ///< Of the values. Groups may have labels in place of numbers.
  TableFormat format = TableFormat::kAuto;
  std::string_view columns = {};
  bool shared_columns = false;

  [[nodiscard]] bool is_grouping() const { return role == Role::kGroup; }
  [[nodiscard]] std::string_view value() const { return is_grouping() ? "group" : "count"; }
  [[nodiscard]] const Option& format_option() const {
    return is_grouping() ? option::kGroupingFormat : option::kCountsFormat;
  }
  [[nodiscard]] const Option& columns_option() const {
    return is_grouping() ? option::kGroupingColumns : option::kCountsColumns;
  }
};

/// Where a row has its word and its value.
struct RowShape {
  char separator = '\t';  ///< A space stands for any white space.
  std::size_t width = 2;  ///< With two columns, the word takes all that the value leaves.
  std::size_t word = 0;
  std::size_t value = 1;

  /// Empty if the line has too few cells, or too many. `scratch` is reused from line to line.
  std::optional<Cells> split(std::string_view line, std::vector<std::string_view>& scratch) const;

  /// The option that names the form of two such columns.
  [[nodiscard]] std::string as_option(const TableRequest& request) const;
};

/// How one file is to be read.
struct TableLayout : RowShape {
  std::size_t heading_lines = 0;  ///< Titles and the header.
  bool has_header = false;        ///< The last of those.
  bool labels = false;            ///< The values are names, not numbers.
  bool thousands = false;         ///< Plainly whole values show that 1,234 is one too.
};

/// Works the layout out from the file's first lines, of which there must be some.
TableLayout detect_layout(const InputFile& file, std::span<const Line> sample,
                          const TableRequest& request);

/// Whether the line is the header of a table of counts, with nothing below it to go by.
bool is_bare_header(std::string_view line);

}  // namespace divgroup
