#include "io/tables/table_row.hpp"

#include <algorithm>

#include "io/tables/whole_number.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

constexpr std::string_view kFairseqFlag = " #fairseq:overwrite";
constexpr std::size_t kNowhere = std::string_view::npos;

bool is_csv(char separator) { return separator == ',' || separator == ';'; }

std::size_t next_separator(std::string_view text, char separator, std::size_t from = 0) {
  if (separator != ' ') return text.find(separator, from);
  while (from < text.size() && !is_blank(text[from])) ++from;
  return from < text.size() ? from : kNowhere;
}

/// The length of the quoted text that `text` starts with, or 0.
std::size_t quoted_length(std::string_view text, Escape escape) {
  if (!text.starts_with('"')) return 0;
  for (std::size_t at = 1; at < text.size(); ++at) {
    const std::string_view next = text.substr(at + 1, 1);
    if (text[at] == static_cast<char>(escape) && (next == "\"" || next == text.substr(at, 1))) {
      ++at;
    } else if (text[at] == '"') {
      return at + 1;
    }
  }
  return 0;
}

/// The same for numbers in square brackets.
std::size_t bracketed_length(std::string_view text) {
  if (!text.starts_with('[')) return 0;
  const std::size_t end = text.find_first_not_of("0123456789+-.eE,; naif", 1);
  return end != kNowhere && text[end] == ']' ? end + 1 : 0;
}

/// Where the first cell of a text ends. No cell holds a tab, even in quotes.
std::size_t end_of_cell(std::string_view text, char separator) {
  const std::string_view cell = trim_front(text);
  if (separator == '\t' || !(cell.starts_with('"') || cell.starts_with('['))) {
    return next_separator(text, separator);
  }
  const std::size_t start = text.size() - cell.size();
  for (const std::size_t length :
       {quoted_length(cell, Escape::kDoubled), quoted_length(cell, Escape::kBackslash),
        bracketed_length(cell)}) {
    if (length == 0) continue;
    const std::size_t end = next_separator(text, separator, start + length);
    if (trim(text.substr(0, end)).size() == length) return end;
  }
  return next_separator(text, separator);
}

}  // namespace

std::string_view take_cell(std::string_view& text, char separator) {
  if (separator == ' ') text = trim_front(text);
  const std::string_view cell = text.substr(0, end_of_cell(text, separator));
  text.remove_prefix(std::min(text.size(), cell.size() + 1));
  return trim(cell);
}

void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  while (!line.empty()) cells.push_back(take_cell(line, separator));
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

std::optional<Cells> split_pair(std::string_view line, char separator, bool value_first) {
  std::string_view row = trim(line);
  if (row.ends_with(kFairseqFlag)) row = trim(row.substr(0, row.size() - kFairseqFlag.size()));
  while (!value_first && is_csv(separator) && row.ends_with(separator)) {
    row = trim(row.substr(0, row.size() - 1));
  }
  std::size_t at = kNowhere;
  if (value_first) {
    at = end_of_cell(row, separator);
  } else if (separator == ' ') {
    at = row.size();
    while (at > 0 && !is_blank(row[at - 1])) --at;
    --at;  // kNowhere without a blank
  } else {
    // A quoted value may hold the separator, as "1,234" does.
    at = row.rfind(separator, row.ends_with('"') ? row.rfind('"', row.size() - 2) : row.size());
  }
  if (at == kNowhere) {
    // A blank word went with the white space around the row.
    const bool blank_word = is_blank(separator) &&
                            (is_blank(line.front()) || (value_first && contains(line, separator)));
    return blank_word ? std::optional(Cells{"", row}) : std::nullopt;
  }
  const std::string_view left = trim(row.substr(0, at));
  const std::string_view right = trim(row.substr(at + 1));
  return value_first ? Cells{right, left} : Cells{left, right};
}

bool is_empty_row(std::string_view line, char separator) {
  return is_csv(separator) &&
         std::ranges::all_of(line, [&](char byte) { return byte == separator || is_blank(byte); });
}

bool is_crowded(const Cells& cells, char separator, bool value_first) {
  std::string_view word = cells.word;
  if (separator == ' ') return std::ranges::any_of(word, is_blank) && !is_quoted(word);
  if (!contains(word, separator)) return false;
  if (separator == '\t') return true;
  if (word.size() == 1 || is_quoted(word)) return false;
  // In `1,000, 5` and `10:30 : 5` a space sets the real separator apart.
  const char* second = value_first ? word.data() : cells.value.data();
  if (!cells.value.empty() && is_blank(second[-1])) {
    return word.find(std::string{separator, ' '}) != kNowhere;
  }
  if (value_first && is_csv(separator)) return true;
  // `hello,` has no second cell, and a colon is more often a word's own than a column's.
  const std::size_t at = value_first ? word.find(separator) : word.rfind(separator);
  if (at == 0 || at + 1 == word.size()) return false;
  return separator != ':' || is_number(value_first ? word.substr(0, at) : word.substr(at + 1));
}

bool is_quoted(std::string_view cell, Escape escape) {
  return !cell.empty() && quoted_length(cell, escape) == cell.size();
}

std::string unquote(std::string_view cell, Escape likelier) {
  for (const Escape escape : {likelier, Escape::kDoubled, Escape::kBackslash}) {
    if (!is_quoted(cell, escape)) continue;
    std::string text;
    for (std::size_t at = 1; at + 1 < cell.size(); ++at) {
      const bool escapes = cell[at] == static_cast<char>(escape) &&
                           (cell[at + 1] == '"' || cell[at + 1] == cell[at]);
      text += cell[escapes ? ++at : at];
    }
    return std::string(trim(text));
  }
  return std::string(cell);
}

std::string_view inside_quotes(std::string_view cell) {
  return is_quoted(cell) ? trim(cell.substr(1, cell.size() - 2)) : cell;
}

}  // namespace divgroup
