#include "io/tables/survey.hpp"

#include <algorithm>

#include "io/tables/real_number.hpp"
#include "io/tables/table_row.hpp"
#include "io/tables/whole_number.hpp"
#include "support/text.hpp"

namespace divgroup {

CellKind kind_of(std::string_view cell, Role role) {
  using enum CellKind;
  cell = inside_quotes(cell);
  if (marks_missing_value(cell)) return kMissing;
  if (role != Role::kVector && role != Role::kScore) {
    const WholeNumber::Kind kind = parse_whole_number(cell).kind;
    if (kind == WholeNumber::Kind::kNotNumber) return kText;
    return kind <= WholeNumber::Kind::kAmbiguous ? kWhole : kOtherNumber;
  }
  if (std::ranges::all_of(cell, is_digit)) return kWhole;
  if (parse_real(cell, contains(cell, ','))) return kOtherNumber;
  return is_list(cell) ? kList : kText;
}

void Column::add(std::string_view cell, Role role) {
  constexpr std::size_t kColumnsThatMayBeNames = 16;
  const CellKind kind = kind_of(cell, role);
  const bool whole = kind == CellKind::kWhole;
  const std::uint64_t value = whole ? parse_whole_number(inside_quotes(cell)).value : 0;
  counts_up &= whole && (wholes == 0 ? value <= 1 : value == most + 1);
  only_bits &= cell.find_first_not_of("01") == std::string_view::npos;
  blank &= inside_quotes(cell).empty();
  if (index < kColumnsThatMayBeNames) distinct.insert(cell);
  texts += kind == CellKind::kText ? 1 : 0;
  other_numbers += kind == CellKind::kOtherNumber ? 1 : 0;
  lists += kind == CellKind::kList ? 1 : 0;
  if (!whole) return;
  ++wholes;
  least = std::min(least, value);
  most = std::max(most, value);
}

std::vector<Column> survey(std::span<const Line> rows, const Layout& layout, Role role) {
  std::vector<Column> columns(layout.width);
  for (std::size_t at = 0; at < columns.size(); ++at) columns[at].index = at;
  Row cells;
  for (const Line& row : rows) {
    if (is_empty_row(row.text, layout.separator) || !layout.split(row.text, cells)) continue;
    for (Column& column : columns) column.add(cells[column.index], role);
  }
  return columns;
}

}  // namespace divgroup
