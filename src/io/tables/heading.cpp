#include <algorithm>
#include <set>

#include "io/stream/messages.hpp"
#include "io/tables/survey.hpp"
#include "io/tables/table_row.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kMostHeadingLines = 10;

enum class Verdict { kRow, kHeader, kEither };

bool names_rows(std::string_view cell) {
  return names_an_index(cell) || names_role(cell, Role::kWord) || names_role(cell, Role::kId);
}

/// For a line that ends in 0, 1, 2 and so on, as pandas names columns, from `first` on.
Verdict judge_positions(const Row& cells, std::size_t first, std::span<const Column> below,
                        const Layout& layout, const TableRequest& request) {
  const std::size_t positions = cells.size() - first;
  const auto numbered = below.subspan(first);
  const bool indexed = first > 0 && names_an_index(cells[0]);
  // A file of ours may start with any word, but its counts seldom rise from 1.
  if (layout.separator == '\t' && !cells[0].empty() && (layout.pair || request.is_grouping())) {
    const bool rises =
        first == 0 && !request.is_grouping() && below[0].is_text() && below[1].most > 1;
    return rises && request.format == TableFormat::kAuto ? Verdict::kEither : Verdict::kRow;
  }
  if (positions < 2) return indexed ? Verdict::kHeader : Verdict::kRow;
  const bool named = first > 0 && names_rows(cells[0]);
  if (layout.separator == ' ' && positions == 2 && !layout.pair && !is_quoted(cells.back())) {
    const bool open =
        request.role == Role::kVector && request.vectors_format == VectorsFormat::kAuto;
    return open && (named || first == 0) ? Verdict::kEither : Verdict::kRow;  // as `a 0 1` is
  }
  if (named || std::ranges::any_of(numbered, &Column::is_text)) return Verdict::kHeader;
  if (request.role != Role::kVector) return Verdict::kRow;
  const auto any = [&](auto field) { return std::ranges::any_of(numbered, field); };
  const bool decimals = any(&Column::other_numbers);
  if (decimals && (positions > 3 || !any(&Column::wholes))) return Verdict::kHeader;
  const bool plain_row = first > 0 && positions == 2 && !decimals;
  return plain_row || request.vectors_format == VectorsFormat::kMatrix ? Verdict::kRow
                                                                       : Verdict::kEither;
}

/// Columns of decimals may be named by years, or from 1. Such a line's numbers are whole and
/// differ.
Verdict judge_numbered(const Row& cells, std::span<const Line> rest, const Layout& layout) {
  const std::size_t first = holds_numbers(cells[0], Role::kVector) ? 0 : 1;
  if (layout.separator == ' ' || cells.size() < first + 2 || rest.size() < 3) return Verdict::kRow;
  Column names;
  for (const std::string_view cell : std::span(cells).subspan(first))
    names.add(cell, Role::kVector);
  if (names.wholes + first < cells.size() || names.distinct.size() < names.wholes)
    return Verdict::kRow;
  const std::vector<Column> below = survey(rest, layout, Role::kVector);
  if (first > 0 && names_rows(cells[0]) && (below[0].is_whole() || names_an_index(cells[0])))
    return Verdict::kHeader;
  if (std::ranges::any_of(std::span(below).subspan(first), &Column::wholes)) return Verdict::kRow;
  return first > 0 && names_rows(cells[0]) ? Verdict::kHeader : Verdict::kEither;
}

/// Text above a single column of numbers may be a mistake in a row, so it needs a usual name.
bool names_a_pair(std::string_view word, std::string_view value, bool labels) {
  if (marks_missing_value(inside_quotes(value)) || (labels && std::ranges::any_of(value, is_digit)))
    return false;
  const bool value_named =
      std::ranges::any_of(std::array{Role::kCount, Role::kGroup, Role::kVector, Role::kId},
                          [&](Role role) { return names_role(value, role); });
  if (labels) return names_rows(word) && value_named;
  return value_named || names_an_index(word) ||
         (names_rows(word) && value.size() > 4 && !is_digit(value.front()));
}

Verdict judge(const Row& cells, std::span<const Line> rest, const Layout& layout,
              const TableRequest& request) {
  const auto is_number_cell = [&](std::string_view cell) {
    return holds_numbers(cell, request.role);
  };
  const std::size_t made_up = count_made_up_names(cells);
  if (std::ranges::any_of(std::span(cells).first(cells.size() - made_up), is_number_cell)) {
    const bool open =
        request.role == Role::kVector && request.vectors_format == VectorsFormat::kAuto;
    return open ? judge_numbered(cells, rest, layout) : Verdict::kRow;
  }
  const std::vector<Column> below = survey(rest, layout, request.role);
  if (made_up > 0 && is_number_cell(cells.back())) {
    return judge_positions(cells, cells.size() - made_up, below, layout, request);
  }
  std::set<std::string_view> above_numbers;
  for (const Column& column : below) {
    const std::string_view name = inside_quotes(cells[column.index]);
    if (column.is_text() || column.blank || name.empty()) continue;
    if (marks_missing_value(name) || !above_numbers.insert(name).second) return Verdict::kRow;
  }
  Row asked;
  split_cells(request.columns, ',', asked);
  const auto is_asked = [&](std::string_view cell) {
    return !cell.empty() && std::ranges::count(asked, inside_quotes(cell), inside_quotes) > 0;
  };
  bool header = made_up > 1 || above_numbers.size() > 1 || std::ranges::any_of(cells, is_asked) ||
                (!above_numbers.empty() && (layout.width != 2 || !asked.empty()));
  if (layout.width == 2) {
    header |= names_a_pair(cells[0], cells[1], below[1].is_text()) ||
              names_a_pair(cells[1], cells[0], true) ||
              (request.is_scores() && !above_numbers.empty() &&
               names_role(*above_numbers.begin(), Role::kScore));
  } else {
    const auto names = [&](Role role) {
      return std::ranges::any_of(cells, [&](auto cell) { return names_role(cell, role); });
    };
    header |= names(Role::kWord) && names(request.role);
  }
  return header ? Verdict::kHeader : Verdict::kRow;
}

/// Whether a line with no header below it is still plainly prose, and no row gone wrong.
bool is_title(std::string_view line, char separator) {
  Row cells;
  split_cells(line, separator == ' ' ? '\n' : separator, cells);
  std::string_view text = trim(line);
  const bool comment = separator != ' ' && text.starts_with('#');
  if (cells.empty() || text.starts_with("sep=") || (comment && text.starts_with("# "))) return true;
  if (cells.size() > 1) return false;
  std::size_t fields = 0;
  for (; !text.empty(); ++fields) {
    if (holds_numbers(take_first_field(text), Role::kVector) && !comment) return false;
  }
  return fields >= (separator == ' ' ? 3 : 2);
}

}  // namespace

Row find_heading(const InputFile& file, std::span<const Line> sample, const TableRequest& request,
                 Layout& layout) {
  Row header;
  Row cells;
  if (request.is_literal() || request.stated_dimensions > 0) return header;
  for (std::size_t at = 0; at < std::min(sample.size(), kMostHeadingLines); ++at) {
    const std::string_view line = sample[at].text;
    split_cells(line, layout.separator, cells);
    const bool prose = layout.separator == ' ' && cells.size() > layout.width;
    if (layout.pair && !prose && !layout.split(line, cells)) cells.clear();
    const bool full = cells.size() == layout.width && !cells.back().empty();
    // R leaves its row names' column out of the header.
    if (cells.size() + 1 == layout.width && cells.size() > 1) cells.emplace(cells.begin(), "");
    const Verdict verdict = cells.size() == layout.width && !cells.back().empty()
                                ? judge(cells, sample.subspan(at + 1), layout, request)
                                : Verdict::kRow;
    if (verdict == Verdict::kEither) {
      fail_at(file, sample[at].number,
              "{} may be a row, or a header, as pandas writes; drop a header with `tail -n "
              "+{}`, or give {} if it is a row",
              excerpt(trim(line)), sample[at].number + 1,
              request.is_vectors() && holds_numbers(cells[0], request.role)
                  ? option::kVectorsFormat.choosing("VectorsFormat", "matrix")
                  : layout.as_option(request));
    }
    if (verdict == Verdict::kHeader) {  // a title may look like one, but then the real one follows
      header = cells;
      layout.heading_lines = at + 1;
      layout.has_header = true;
      if (count_made_up_names(cells) > 0 || at + 1 == sample.size()) break;
    } else if (full) {
      break;
    } else if (header.empty() && at == layout.heading_lines && is_title(line, layout.separator)) {
      ++layout.heading_lines;
    }
  }
  return header;
}

}  // namespace divgroup
