#include <algorithm>
#include <vector>

#include "io/matrices/vector_formats.hpp"
#include "io/stream/messages.hpp"
#include "io/tables/survey.hpp"
#include "io/tables/table_row.hpp"
#include "io/tables/whole_number.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

/// The lines of a file, without their ends. Blank ones are kept only if they must be rows.
std::vector<Line> read_lines(InputFile& file, std::size_t rows, WordList& texts,
                             const Execution& execution) {
  begin_text(file);
  LineReader reader(file, "reading words", execution);
  std::vector<std::uint64_t> numbers;
  for (auto block = reader.next_block(); !block.empty(); block = reader.next_block()) {
    for (const Line& line : block) {
      if (line.text.size() > limits::kWordBytes) check_word(file, line.number, trim(line.text));
      texts.push_back(line.text.size() > limits::kWordBytes ? trim(line.text) : line.text);
      numbers.push_back(line.number);
    }
  }
  const bool blanks_are_rows = texts.size() < rows && !numbers.empty() &&
                               (numbers.back() == rows || reader.lines_read() == rows);
  std::vector<Line> lines(blanks_are_rows ? rows : texts.size(), {" ", kWholeFile});
  for (std::size_t at = 0; at < texts.size(); ++at)
    lines[blanks_are_rows ? numbers[at] - 1 : at] = {texts[at], numbers[at]};
  return lines;
}

/// Whether each line ends in a count that never rises, as in GloVe's vocabulary. Titles such as
/// `Route 2` and `Route 1` would be left with the same word.
bool end_in_counts(std::span<const Line> lines, const Layout& pair) {
  std::uint64_t previous = UINT64_MAX;
  Row cells;
  for (const Line& line : lines) {
    if (line.number == kWholeFile) continue;
    if (!pair.split(line.text, cells) || is_crowded({cells[0], cells[1]}, pair.separator, false))
      return false;
    const WholeNumber count = parse_whole_number(cells[1]);
    if (count.kind != WholeNumber::Kind::kWhole ||
        count.value > std::exchange(previous, count.value))
      return false;
  }
  const auto sample = lines.first(std::min<std::size_t>(lines.size(), 100));
  return lines.size() > 1 &&
         2 * survey(sample, pair, Role::kCount)[0].distinct.size() > sample.size();
}

/// The column that the header calls the words', or else the first that holds text.
std::size_t column_of_words(const InputFile& file, std::span<const Line> lines,
                            const Layout& layout) {
  std::vector<Column> columns =
      survey(lines.subspan(layout.heading_lines)
                 .first(std::min<std::size_t>(lines.size() - layout.heading_lines, 100)),
             layout, Role::kCount);
  Row header;
  split_cells(lines[0].text, layout.separator, header);
  const auto rank = [&](const Column& column) {
    return std::tuple(
        layout.has_header ? naming(header[column.index], Role::kWord) : Naming::kUnrelated,
        column.is_text(),
        layout.has_header ? names_role(header[column.index], Role::kId) : column.index == 0);
  };
  std::ranges::stable_sort(columns, std::greater(), rank);
  if (columns.size() > 1 && rank(columns[0]) == rank(columns[1])) {
    fail_at(file, lines[0].number,
            "{} has several columns that could be the words; keep one, as `cut {}-f{}` does",
            excerpt(trim(lines[0].text)), layout.separator == '\t' ? "" : "-d, ",
            columns[0].index + 1);
  }
  return columns[0].index;
}

}  // namespace

WordList read_row_names(InputFile& file, std::size_t rows, const Execution& execution) {
  WordList texts;
  const std::vector<Line> lines = read_lines(file, rows, texts, execution);
  if (lines.empty()) return {};
  Row cells;
  Layout layout = {.separator = contains(trim(lines[0].text), '\t') ? '\t' : ','};
  split_cells(lines[0].text, layout.separator, cells);
  layout.has_header =
      lines.size() == rows + 1 && std::ranges::any_of(cells, [](std::string_view cell) {
        return names_role(cell, Role::kWord) || names_role(cell, Role::kId) ||
               names_role(cell, Role::kGroup);
      });
  layout.heading_lines = layout.has_header ? 1 : 0;
  layout.width = layout.has_header || layout.separator == '\t' ? cells.size() : 1;
  for (const char separator : {' ', ','}) {
    const Layout pair = {.separator = separator, .pair = true};
    if (layout.width == 1 && !layout.has_header && end_in_counts(lines, pair)) layout = pair;
  }
  const std::size_t column =
      layout.width == 1 || layout.pair ? 0 : column_of_words(file, lines, layout);
  if (layout.has_header || layout.width > 1) {
    note(execution, "columns",
         message_at(file, kWholeFile, "words from column {}{}", column + 1,
                    layout.has_header ? ", below its header" : ""));
  }

  WordList names;
  const bool csv = layout.has_header || (layout.pair && layout.separator == ',');
  for (const Line& line : std::span(lines).subspan(layout.heading_lines)) {
    std::string_view word = trim(line.text);
    if (layout.width > 1 && !word.empty()) {
      if (!layout.split(line.text, cells)) {
        fail_at(file, line.number, "{} does not have the first line's {} cells; mend it",
                excerpt(word), layout.width);
      }
      word = cells[column];
    }
    check_word(file, line.number, word);
    csv ? names.push_back(unquote(word)) : names.push_back(word);
  }
  return names;
}

}  // namespace divgroup
