#include "io/tables/table_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <set>
#include <vector>

#include "divgroup/error.hpp"
#include "io/stream/text.hpp"
#include "io/tables/whole_number.hpp"

namespace divgroup {
namespace {

/// What the first rows hold in one column.
struct Column {
  std::size_t index = 0;
  std::set<std::string_view> distinct;
  std::size_t wholes = 0;
  std::size_t texts = 0;
  std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t most = 0;
  bool only_bits = true;  ///< As the paths of Brown clusters are.
  bool counts_up = true;  ///< From 0 or 1, as an index or a rank does.

  [[nodiscard]] bool is_text() const { return 2 * texts > wholes + texts; }
  [[nodiscard]] bool is_whole() const { return !is_text() && wholes > 0; }
};

std::vector<Column> survey(const RowShape& shape, std::span<const Line> rows) {
  std::vector<Column> columns(shape.width);
  std::vector<std::string_view> cells;
  for (const Line& row : rows) {
    if (shape.width > 2) {
      split_cells(row.text, shape.separator, cells);
    } else if (const std::optional<Cells> pair = shape.split(row.text, cells)) {
      cells = {shape.word == 0 ? pair->word : pair->value,
               shape.word == 0 ? pair->value : pair->word};
    } else {
      continue;
    }
    for (std::size_t at = 0; at < std::min(cells.size(), shape.width); ++at) {
      Column& column = columns[at];
      const WholeNumber number = parse_whole_number(inside_quotes(cells[at]));
      const bool whole = number.kind == WholeNumber::Kind::kWhole;
      column.counts_up &=
          whole && (column.wholes == 0 ? number.value <= 1 : number.value == column.most + 1);
      column.only_bits &= cells[at].find_first_not_of("01") == std::string_view::npos;
      column.distinct.insert(cells[at]);
      column.texts += number.kind == WholeNumber::Kind::kNotNumber ? 1 : 0;
      if (!whole) continue;
      ++column.wholes;
      column.least = std::min(column.least, number.value);
      column.most = std::max(column.most, number.value);
    }
  }
  for (std::size_t at = 0; at < columns.size(); ++at) columns[at].index = at;
  return columns;
}

/// The one column that passes the test, if just one does.
template <class Test>
std::optional<std::size_t> only(std::span<const Column> columns, const Test& test) {
  if (std::ranges::count_if(columns, test) != 1) return std::nullopt;
  return std::ranges::find_if(columns, test)->index;
}

std::optional<RowShape> with_columns(RowShape shape, std::optional<std::size_t> word,
                                     std::optional<std::size_t> value) {
  if (!word || !value || word == value || std::max(*word, *value) >= shape.width)
    return std::nullopt;
  shape.word = *word;
  shape.value = *value;
  return shape;
}

}  // namespace

std::array<std::string_view, 2> named_columns(const TableRequest& request) {
  std::vector<std::string_view> cells;
  split_cells(request.columns, ',', cells);
  if (cells.size() != 2 || cells[0].empty() || cells[0] == cells[1]) {
    throw OptionError(
        fmt::format("{} is {}; give the word's column and the {}'s, each by name or by number from "
                    "1, as in 2,3",
                    request.columns_option().name(), excerpt(request.columns), request.value()));
  }
  return {inside_quotes(cells[0]), inside_quotes(cells[1])};
}

std::optional<RowShape> requested_columns(RowShape shape, Header header,
                                          const TableRequest& request) {
  const auto find = [&](std::string_view name) -> std::optional<std::size_t> {
    std::size_t number = 0;
    if (std::from_chars(name.data(), name.data() + name.size(), number).ptr ==
        name.data() + name.size()) {
      return number - 1;  // column 0 is past any width
    }
    const auto found = std::ranges::find(header, name, inside_quotes);
    return found == header.end() ? std::nullopt
                                 : std::optional<std::size_t>(found - header.begin());
  };
  const auto [word, value] = named_columns(request);
  return with_columns(shape, find(word), find(value));
}

std::optional<RowShape> evident_columns(RowShape shape, Header header, std::span<const Line> rows,
                                        Role role) {
  std::vector<Column> columns = survey(shape, rows);
  std::optional<std::size_t> value = column_for(header, role);
  if (value && role == Role::kCount && columns[*value].is_text()) value.reset();
  std::optional<std::size_t> word = column_for(header, Role::kWord, value);

  // An index has no name, or counts up. So may a grouping's ids, where heavy words come first.
  const bool unnamed = !header.empty() && inside_quotes(header.front()).empty();
  const bool counts_up =
      columns.front().counts_up && rows.size() >= 3 && (role == Role::kCount || !header.empty());
  if (shape.width > 2 && (unnamed || counts_up) && value != 0) {
    if (word == 0) word = column_for(header, Role::kWord, 0);
    columns.erase(columns.begin());
  }
  const auto is_free = [&](const Column& column) {
    return column.index != word && column.index != value;
  };
  if (columns.size() == 2 && !word && !value) {
    if (shape.width == 2) return shape;
    value = columns[columns[0].is_whole() && columns[1].is_text() ? 0 : 1].index;
  }
  if (!word && !value) return std::nullopt;
  if (!word) {
    word = only(columns, [&](auto& column) {
      return is_free(column) && (columns.size() == 2 || column.is_text());
    });
  } else if (!value) {
    value = only(columns, [&](auto& column) {
      return is_free(column) && (columns.size() == 2 || column.is_whole());
    });
  }
  return with_columns(shape, word, value);
}

std::optional<RowShape> likely_columns(RowShape shape, std::span<const Line> rows, Role role) {
  std::vector<Column> columns = survey(shape, rows);
  const auto word = std::ranges::max_element(columns, {}, [](const Column& column) {
    return std::pair(column.is_text(), column.distinct.size());
  });
  const std::size_t word_index = word->index;
  columns.erase(word);
  if (role == Role::kCount) std::erase_if(columns, [](auto& column) { return !column.is_whole(); });
  if (columns.empty()) return std::nullopt;
  const auto value = std::ranges::max_element(columns, {}, [&](const Column& column) {
    return role == Role::kCount ? std::pair(!column.only_bits, column.most - column.least)
                                : std::pair(column.only_bits, rows.size() - column.distinct.size());
  });
  return with_columns(shape, word_index, value->index);
}

}  // namespace divgroup
