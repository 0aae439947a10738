#include "io/corpus/other_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "data/marks.hpp"
#include "divgroup/error.hpp"
#include "io/corpus/json_text.hpp"
#include "io/stream/signatures.hpp"
#include "support/options.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

using Pieces = std::vector<std::string_view>;

/// What a corpus looks like, and what to do about it.
using OtherKind = std::optional<std::string>;

constexpr std::size_t kLinesToJudge = 200;

/// The first lines that are neither blank nor comments. Only the very first may be cut short.
Pieces first_lines(std::string_view head, bool is_cut) {
  const char line_end = contains(head, '\n') ? '\n' : '\r';
  Pieces lines;
  while (!head.empty() && lines.size() < kLinesToJudge) {
    const std::string_view line = head.substr(0, head.find(line_end));
    if (is_cut && line.size() == head.size() && !lines.empty()) break;
    head.remove_prefix(std::min(line.size() + 1, head.size()));
    if (!trim(line).empty() && !line.starts_with("# ")) lines.push_back(trim(line));
  }
  return lines;
}

/// Trimmed, and without their quotes. A space stands for any white space.
Pieces pieces_of(std::string_view line, char separator) {
  Pieces cells;
  while (separator == ' ' && !line.empty()) cells.push_back(take_first_field(line));
  while (!line.empty()) {
    std::string_view cell = line.substr(0, line.find(separator));
    line.remove_prefix(std::min(cell.size() + 1, line.size()));
    cell = trim(cell);
    if (cell.size() > 2 && cell.starts_with('"') && cell.ends_with('"')) {
      cell = cell.substr(1, cell.size() - 2);
    }
    if (!cell.empty()) cells.push_back(cell);
  }
  return cells;
}

bool has_blank(std::string_view cell) { return std::ranges::any_of(cell, is_blank); }

/// The rows of single words in the commonest number of columns, if that is two or more and they
/// are all of the lines but a header or a stray few.
std::vector<Pieces> even_rows(const Pieces& lines, char separator) {
  std::vector<Pieces> rows;
  std::multiset<std::size_t> widths;
  for (const std::string_view line : lines) {
    widths.insert(rows.emplace_back(pieces_of(line, separator)).size());
  }
  const std::size_t width =
      std::ranges::max(widths, {}, [&](std::size_t one) { return widths.count(one); });
  std::erase_if(rows, [&](const Pieces& row) {
    return row.size() != width || std::ranges::any_of(row, has_blank);
  });
  const std::size_t least = separator == '\t' ? 2 : 3;
  if (width < 2 || rows.size() < least || 10 * (rows.size() + 1) < 9 * lines.size()) rows.clear();
  return rows;
}

template <class Items, class Test>
bool most_of(const Items& items, const Test& test) {
  return 2 * std::ranges::count_if(items, test) > std::ssize(items);
}

std::size_t distinct_in_column(const std::vector<Pieces>& rows, std::size_t column) {
  std::set<std::string_view> cells;
  for (const Pieces& row : rows) cells.insert(row[column]);
  return cells.size();
}

bool is_figure(std::string_view cell) {
  if (cell.starts_with('-')) cell.remove_prefix(1);
  return !cell.empty() && is_digit(cell.front()) && is_digit(cell.back()) &&
         cell.find_first_not_of("0123456789.,eE+-") == std::string_view::npos;
}

/// One column names the rows, each differently, and the others are numbers.
bool is_table_of_numbers(const std::vector<Pieces>& rows, char separator) {
  if (rows.empty()) return false;
  std::vector<std::size_t> named;
  for (std::size_t column = 0; column < rows.front().size(); ++column) {
    const auto is_word = [&](const Pieces& row) { return !is_figure(row[column]); };
    if (std::ranges::count_if(rows, is_word) > 1 + std::ssize(rows) / 10 || is_word(rows.back())) {
      named.push_back(column);
    }
  }
  // Numbers alone may be a corpus of token ids, or of times of day.
  if (named.empty() && rows.front().size() == 2 && (separator == '\t' || separator == ',')) {
    named.push_back(0);
  }
  return named.size() == 1 && 2 * distinct_in_column(rows, named.front()) > rows.size();
}

OtherKind as_counts(const Pieces& lines) {
  for (const char separator : {'\t', ' ', ',', ';', ':'}) {
    if (!is_table_of_numbers(even_rows(lines, separator), separator)) continue;
    return fmt::format("a table of words and numbers; read counts with {}",
                       in_terms("read_counts()", "--counts", "Vocabulary.load"));
  }
  return std::nullopt;
}

bool is_span_tag(std::string_view cell) { return cell.starts_with("B-") || cell.starts_with("I-"); }

bool is_tag(std::string_view cell) {
  const auto is_lower = [](char byte) {
    return (byte >= 'a' && byte <= 'z') || (byte & 0x80) != 0;
  };
  return std::ranges::none_of(cell, is_lower) || is_span_tag(cell) || contains(cell, '=');
}

/// A token and its tags on each line, perhaps after the token's number.
OtherKind as_conll(const Pieces& lines) {
  const bool tabs = most_of(lines, [](std::string_view line) { return contains(line, '\t'); });
  const std::vector<Pieces> rows = even_rows(lines, tabs ? '\t' : ' ');
  if (rows.size() < 3) return std::nullopt;
  const std::size_t width = rows.front().size();
  const bool numbered =
      width > 2 && most_of(rows, [](const Pieces& row) { return is_figure(row.front()); });
  const std::size_t words = numbered ? 1 : 0;
  const auto is_tagged = [&](const Pieces& row) {
    const std::span tags = std::span(row).subspan(words + 1);
    const auto is_capital = [](std::string_view cell) {
      return cell.front() >= 'A' && cell.front() <= 'Z' && is_tag(cell);
    };
    // Between spaces, further words make a sentence, unless a mark of columns follows them.
    const bool may_have_lemma =
        tabs || tags.back() == "O" || tags.back() == "_" || is_span_tag(tags.back());
    return std::ranges::any_of(tags, is_capital) &&
           (may_have_lemma || std::ranges::all_of(tags, is_tag));
  };
  const auto has_plain_word = [&](const Pieces& row) { return !is_tag(row[words]); };
  const bool words_vary = 10 * distinct_in_column(rows, words) > rows.size() + 10;
  const bool tags_repeat = tabs || distinct_in_column(rows, width - 1) < rows.size();
  if (!most_of(rows, is_tagged) || !most_of(rows, has_plain_word) || !(tabs || words_vary) ||
      !tags_repeat) {
    return std::nullopt;
  }
  return fmt::format(
      "CoNLL columns; make sentences of it with "
      R"(`awk '/^# / {{next}} NF < 2 || /^-DOCSTART-/ {{print ""; next}} {}{{printf "%s ", ${}}}'`)",
      numbered ? "$1 ~ /^[0-9]+$/ " : "", words + 1);
}

/// A header of bare names, one of which says that its column is the text.
OtherKind as_table_of_texts(const Pieces& lines) {
  for (const char separator : {'\t', ',', ';'}) {
    if (contains(lines.front(), ' ') || lines.size() < 2) break;
    if (!most_of(lines, [&](std::string_view line) { return contains(line, separator); })) continue;
    const Pieces names = pieces_of(lines.front(), separator);
    for (const std::string_view name : {"text", "sentence", "content", "Text", "Sentence"}) {
      if (std::ranges::count(names, name) == 0 || !contains(lines.front(), separator)) continue;
      return fmt::format(
          "a table with a column of text; take that out with `python3 -c 'import csv, fileinput; "
          "[print(*row[\"{}\"].split()) for row in csv.DictReader(fileinput.input(encoding="
          "\"utf-8-sig\"), {})]'`",
          name,
          separator == '\t' ? R"(dialect="excel-tab", quoting=csv.QUOTE_NONE)"
                            : fmt::format("delimiter=\"{}\"", separator));
    }
  }
  return std::nullopt;
}

bool are_json_records(const Pieces& lines, bool is_cut) {
  if (lines.empty()) return false;
  return most_of(lines,
                 [](std::string_view line) {
                   return starts_as_json_object(line) && line.ends_with('}');
                 }) ||
         (starts_as_json_object(lines.front()) && lines.size() <= 2 &&
          parses_as_json(lines.front(), is_cut || lines.size() == 1) &&
          starts_as_json_object(lines.back()));
}

OtherKind as_json(std::string_view head, const Pieces& lines, bool is_cut) {
  constexpr std::string_view kAllStrings =
      "take its text out with jq, as in `jq -r '.. | strings'`";
  head = trim_front(head);
  const auto is_list = [](std::string_view line) {
    return line.starts_with('[') && parses_as_json(line, false);
  };
  const bool holds_records = head.starts_with('[') && starts_as_json_object(head.substr(1));
  if (holds_records) {
    const auto field = likeliest_field(head.substr(1));
    if (!field || contains(*field, '-')) return fmt::format("a JSON array; {}", kAllStrings);
    return fmt::format("a JSON array; take its text out with `jq -r '.[].{}'`", *field);
  }
  if (lines.size() > 1 && most_of(lines, is_list)) {
    return R"(JSON arrays; make lines of them with `jq -r 'map(tostring) | join(" ")'`)";
  }
  if (head.starts_with('[') && parses_as_json(head, is_cut)) {
    return "a JSON array; take its text out with "
           R"(`jq -r '.[] | [.. | scalars | tostring] | join(" ")'`)";
  }
  if (are_json_records(lines, is_cut)) {
    const auto field = likeliest_field(*std::ranges::find_if(lines, starts_as_json_object));
    if (!field) return fmt::format("JSON; {}", kAllStrings);
    return fmt::format("JSON lines; name the string to read, as with {}",
                       option::kField.set_to(*field));
  }
  const bool spans_lines = lines.front() == "{" || parses_as_json(head, is_cut);
  if (starts_as_json_object(head) && spans_lines) return fmt::format("JSON; {}", kAllStrings);
  return std::nullopt;
}

}  // namespace

void check_corpus_options(const CorpusOptions& options) {
  if (options.format == CorpusFormat::kText && !options.field.empty()) {
    throw OptionError(fmt::format("{} reads JSON lines, and {} reads plain text; give only one",
                                  option::kField.name(),
                                  option::kCorpusFormat.choosing("CorpusFormat", "text")));
  }
}

bool settle_on_field(std::string_view name, std::string_view head, const CorpusOptions& options,
                     Company company) {
  if (options.format == CorpusFormat::kText) return false;
  const bool is_cut = head.size() >= kCorpusHeadBytes;
  std::string unmarked(head.substr(0, kCorpusHeadBytes));
  drop_marks(unmarked);
  const Pieces lines = first_lines(unmarked, is_cut);
  if (lines.empty())
    return !options.field.empty() && (company == Company::kAlone || trim(unmarked).empty());

  const bool is_array = lines.front().starts_with('[');
  if (!options.field.empty() && !is_array &&
      (starts_as_json_object(lines.front()) || are_json_records(lines, is_cut))) {
    return true;
  }
  const std::string insisting = fmt::format(
      "to take it all for words, give {}{}", option::kCorpusFormat.choosing("CorpusFormat", "text"),
      options.field.empty() ? "" : " in place of " + option::kField.name());
  if (const auto pointer = why_only_a_pointer(unmarked)) {
    throw InputError(fmt::format("{}: {}; {}", name, *pointer, insisting));
  }
  OtherKind verdict = as_json(unmarked, lines, is_cut);
  for (const auto judge : {as_counts, as_conll, as_table_of_texts}) {
    if (!verdict) verdict = judge(lines);
  }
  if (verdict) throw InputError(fmt::format("{}: it looks like {}; {}", name, *verdict, insisting));
  if (!options.field.empty() && company == Company::kAlone) {
    throw InputError(fmt::format("{}: it starts with {}, which is no JSON record; leave out {}",
                                 name, excerpt(lines.front()), option::kField.name()));
  }
  return false;
}

}  // namespace divgroup
