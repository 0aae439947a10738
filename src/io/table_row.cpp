#include "io/table_row.hpp"

#include <algorithm>

#include "io/text.hpp"
#include "io/whole_number.hpp"

namespace divgroup {
namespace {

constexpr std::string_view kFairseqFlag = " #fairseq:overwrite";

/// In the order of TableFormat.
constexpr struct {
  std::string_view name;
  char separator;
} kFormats[] = {{"auto", ' '},  {"tab", '\t'},      {"space", ' '},      {"colon", ':'},
                {"comma", ','}, {"semicolon", ';'}, {"count-first", ' '}};

Cells split_at_last_blank(std::string_view row) {
  const std::string_view value = take_last_field(row);
  return {row, value};
}

/// `12 the`, or a spreadsheet's `12,the`.
Cells split_count_first(std::string_view row) {
  std::string_view word = row;
  const std::string_view field = take_first_field(word);
  const std::size_t mark = field.find_first_of(",;");
  if (mark == std::string_view::npos || (!word.empty() && is_number(field))) return {word, field};
  word = trim(row.substr(mark + 1));
  const bool more_columns = word.size() > 1 && !is_quoted(word) && contains(word, row[mark]);
  return more_columns ? Cells() : Cells{word, field.substr(0, mark)};
}

}  // namespace

std::string_view name_of(TableFormat format) {
  return kFormats[static_cast<std::size_t>(format)].name;
}

char separator_of(TableFormat format) {
  return kFormats[static_cast<std::size_t>(format)].separator;
}

std::string_view trim_row(std::string_view line, TableFormat format) {
  line = trim(line);
  if (line.ends_with(kFairseqFlag)) line = trim(line.substr(0, line.size() - kFairseqFlag.size()));
  const bool csv = format == TableFormat::kComma || format == TableFormat::kSemicolon;
  while (csv && line.ends_with(separator_of(format))) line = trim(line.substr(0, line.size() - 1));
  return line;
}

std::optional<Cells> split_row(std::string_view row, TableFormat format) {
  const char separator = separator_of(format);
  Cells cells;
  if (separator == ' ') {
    cells = format == TableFormat::kCountFirst ? split_count_first(row) : split_at_last_blank(row);
    if (cells.word.empty()) return std::nullopt;
  } else {
    // A quoted value may hold the separator, as "1,234" does.
    const std::size_t at =
        row.rfind(separator, row.ends_with('"') ? row.rfind('"', row.size() - 2) : row.size());
    if (at == std::string_view::npos) return std::nullopt;
    cells = {trim(row.substr(0, at)), trim(row.substr(at + 1))};
  }
  cells.value_was_quoted = is_quoted(cells.value);
  if (cells.value_was_quoted) cells.value = trim(cells.value.substr(1, cells.value.size() - 2));
  return cells;
}

bool holds_separator(std::string_view word, TableFormat format) {
  if (word.size() == 1 || is_quoted(word)) return false;
  const char separator = separator_of(format);
  return separator == ' ' ? std::ranges::any_of(word, is_blank) : contains(word, separator);
}

bool is_quoted(std::string_view cell) {
  if (cell.size() < 2 || cell.front() != '"' || cell.back() != '"') return false;
  for (std::size_t at = 1; at + 1 < cell.size(); ++at) {
    if (cell[at] != '"') continue;
    ++at;
    if (at + 1 == cell.size() || cell[at] != '"') return false;
  }
  return true;
}

std::string unquote(std::string_view cell) {
  std::string text;
  for (std::size_t at = 1; at + 1 < cell.size(); at += cell[at] == '"' ? 2 : 1) text += cell[at];
  return text;
}

}  // namespace divgroup
