#include "io/corpus/other_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <vector>

#include "io/stream/signatures.hpp"
#include "io/stream/text.hpp"
#include "io/tables/table_row.hpp"
#include "io/tables/whole_number.hpp"
#include "support/options.hpp"

namespace divgroup {
namespace {

using Lines = std::vector<std::string_view>;

constexpr std::size_t kLinesToJudge = 200;

/// The first lines that are neither blank nor comments. The last of many may be cut short.
Lines first_lines(std::string_view head) {
  Lines lines;
  while (!head.empty() && lines.size() < kLinesToJudge) {
    const std::string_view line = head.substr(0, head.find('\n'));
    head.remove_prefix(std::min(line.size() + 1, head.size()));
    if (!trim(line).empty() && !line.starts_with("# ")) lines.push_back(trim(line));
  }
  if (lines.size() > 10) lines.pop_back();
  return lines;
}

/// All but a header or a stray line or two.
template <class Test>
bool nearly_all(const Lines& lines, const Test& test) {
  const auto passed = static_cast<std::size_t>(std::ranges::count_if(lines, test));
  return passed >= 3 && 10 * (passed + 1) >= 9 * lines.size();
}

/// The key of the line's longest string, if it is a plain name.
std::string_view key_of_text(std::string_view line) {
  std::string_view best = "text";
  std::size_t longest = 0;
  for (std::size_t at = 0; (at = line.find("\":", at + 1)) != std::string_view::npos;) {
    const std::size_t start = line.rfind('"', at - 1) + 1;
    const std::string_view key = line.substr(start, at - start);
    const std::string_view value = trim_front(line.substr(at + 2));
    const std::size_t length =
        value.starts_with('"') ? value.substr(0, value.find('"', 1)).size() : 0;
    const auto is_plain = [](char byte) {
      return byte == '_' || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
    };
    if (length <= longest || key.empty() || !std::ranges::all_of(key, is_plain)) continue;
    best = key;
    longest = length;
  }
  return best;
}

bool is_tag(std::string_view cell) {
  const auto is_lower = [](char byte) { return (byte >= 'a' && byte <= 'z') || byte < 0; };
  return std::ranges::none_of(cell, is_lower) || cell.substr(1).starts_with('-') ||
         contains(cell, '=');
}

/// The column of the words, from 1, if the lines are a token and its tags each.
std::optional<int> conll_column(const Lines& lines) {
  const char separator = contains(lines.back(), '\t') ? '\t' : ' ';
  std::vector<std::string_view> cells;
  split_cells(lines.back(), separator, cells);
  const std::size_t width = cells.size();
  std::size_t numbered = 0;
  std::size_t capital_tags = 0;
  std::size_t plain_words = 0;
  const bool tagged = nearly_all(lines, [&](std::string_view line) {
    split_cells(line, separator, cells);
    if (cells.size() != width || width < 2 || cells.back().empty()) return false;
    numbered += is_digit(line.front()) ? 1 : 0;
    plain_words +=
        std::ranges::any_of(cells, [](auto cell) { return !cell.empty() && !is_tag(cell); }) ? 1
                                                                                             : 0;
    capital_tags += std::ranges::any_of(std::span(cells).subspan(1),
                                        [](std::string_view cell) {
                                          return !cell.empty() && cell.front() >= 'A' &&
                                                 cell.front() <= 'Z' && is_tag(cell);
                                        })
                        ? 1
                        : 0;
    return is_tag(cells.back()) && !contains(cells[0], ' ') && !contains(cells[1], ' ');
  });
  if (!tagged || 2 * capital_tags < lines.size() || 2 * plain_words < lines.size())
    return std::nullopt;
  return width > 2 && 10 * numbered > 9 * lines.size() ? 2 : 1;
}

bool are_counts(const Lines& lines) {
  for (const char separator : {'\t', ' ', ',', ';', ':'}) {
    for (const bool value_first : {false, true}) {
      std::size_t words = 0;  // two numbers a line may be a corpus of token ids
      const bool pairs = nearly_all(lines, [&](std::string_view line) {
        const std::optional<Cells> cells = split_pair(line, separator, value_first);
        if (!cells || cells->word.empty() || std::ranges::any_of(cells->word, is_blank))
          return false;
        words += separator != ' ' || !is_number(cells->word) ? 1 : 0;
        return parse_whole_number(cells->value).kind == WholeNumber::Kind::kWhole;
      });
      if (pairs && 2 * words > lines.size()) return true;
    }
  }
  return false;
}

}  // namespace

std::optional<std::string> why_no_corpus(std::string_view head) {
  if (const auto pointer = why_only_a_pointer(head)) return std::string(*pointer);
  const Lines lines = first_lines(head);
  if (lines.empty()) return std::nullopt;
  if (std::ranges::all_of(lines, [](std::string_view line) {
        return line.starts_with("{\"") && line.find("\":") != std::string_view::npos;
      })) {
    return fmt::format(
        "it looks like JSON lines, whose keys and quotes were taken for words; take its text out "
        "with `jq -r .{}`",
        key_of_text(lines.front()));
  }
  if (are_counts(lines)) {
    return fmt::format(
        "it looks like a table of words and numbers, which were all taken for words; read counts "
        "with {}",
        in_terms("read_counts()", "--counts", "Vocabulary.load"));
  }
  if (const std::optional<int> column = conll_column(lines)) {
    return fmt::format(
        "it looks like CoNLL columns, whose tags were taken for words; make sentences of it with "
        R"(`awk '/^# / {{next}} NF < 2 {{print ""; next}} {}{{printf "%s ", ${}}}'`)",
        *column == 2 ? "$1 ~ /^[0-9]+$/ " : "", *column);
  }
  return std::nullopt;
}

}  // namespace divgroup
