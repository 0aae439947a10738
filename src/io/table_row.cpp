#include "io/table_row.hpp"

#include <algorithm>

#include "io/text.hpp"

namespace divgroup {
namespace {

constexpr std::string_view kFairseqFlag = " #fairseq:overwrite";

/// In the order of TableFormat.
constexpr struct {
  std::string_view name;
  char separator;
} kFormats[] = {{"auto", ' '},  {"tab", '\t'},      {"space", ' '},      {"colon", ':'},
                {"comma", ','}, {"semicolon", ';'}, {"count-first", ' '}};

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
    cells.value = format == TableFormat::kCountFirst ? take_first_field(row) : take_last_field(row);
    cells.word = row;
    if (row.empty()) return std::nullopt;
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
    if (cell[at] == '"' && (++at + 1 == cell.size() || cell[at] != '"')) return false;
  }
  return true;
}

std::string unquote(std::string_view cell) {
  std::string text;
  for (std::size_t at = 1; at + 1 < cell.size(); at += cell[at] == '"' ? 2 : 1) text += cell[at];
  return text;
}

}  // namespace divgroup
