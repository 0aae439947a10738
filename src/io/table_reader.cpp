#include "io/table_reader.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "io/messages.hpp"
#include "io/table_row.hpp"
#include "io/text.hpp"
#include "io/whole_number.hpp"
#include "support/progress.hpp"
#include "vocabulary/word_index.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kSampleLines = 2000;
constexpr std::size_t kBatchRows = 1024;

/// Our own files may start with any word, but they have a tab on the first line.
bool is_json(InputFile& file) {
  const std::string_view text = trim_front(file.peek(kLineBytes));
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  const std::string_view first_line = text.substr(0, text.find('\n'));
  const std::string_view rest = trim_front(text.substr(1));
  return !contains(first_line, '\t') && rest.starts_with('"') &&
         (text.front() == '{' || trim(first_line).size() == 1 || trim(first_line).ends_with(']'));
}

/// Whether the separator in a word might as well belong to another column or to the value. A word
/// seldom holds a space, but often a comma, where only `the,1,234` is in doubt.
bool splits_two_ways(const Cells& cells, TableFormat format) {
  if (separator_of(format) == ' ') return holds_separator(cells.word, format);
  if (format != TableFormat::kComma || cells.value.size() != 3 || cells.value_was_quoted) {
    return false;
  }
  const std::size_t comma = cells.word.rfind(',');
  if (comma == std::string_view::npos || comma == 0) return false;
  const std::string_view tail = cells.word.substr(comma + 1);
  return !tail.empty() && tail.size() <= 3 && std::ranges::all_of(tail, is_digit);
}

}  // namespace

TableReader::TableReader(InputFile& file, const TableKind& kind, TableFormat format,
                         const Execution& execution)
    : file_(file),
      kind_(kind),
      detected_(format == TableFormat::kAuto),
      execution_(execution),
      lines_(file, kind.stage, execution) {
  if (detected_ && is_json(file)) {
    fail_at(
        file, kWholeFile,
        "it is JSON, such as a vocabulary of ids; give `word<TAB>{}` lines, which `divgroup {}` "
        "makes from a corpus",
        kind.value, kind.value);
  }
  block_ = lines_.next_block();
  if (block_.empty()) return;
  layout_ = detect_layout(file, block_.first(std::min(block_.size(), kSampleLines)), kind, format);
  for (const Line& line : block_.first(layout_.heading_lines)) {
    if (trim_row(line.text, layout_.format).empty()) continue;
    warn(execution, message_at(file, line.number, "skipped {} as a title or header",
                               excerpt(trim(line.text))));
  }
  block_ = block_.subspan(layout_.heading_lines);
}

WordList TableReader::read(const std::function<void(const TableRow&, std::uint32_t)>& take) {
  WordList words;
  WordIndex index;
  std::vector<TableRow> rows;
  std::vector<HashedWord> hashed;
  std::vector<std::uint32_t> indices;
  while (!block_.empty() || !(block_ = lines_.next_block()).empty()) {
    rows.clear();
    hashed.clear();
    unquoted_.clear();
    for (; !block_.empty() && rows.size() < kBatchRows; block_ = block_.subspan(1)) {
      if (TableRow row; parse(block_.front(), row)) {
        rows.push_back(row);
        hashed.emplace_back(row.word);
      }
    }
    index.find_or_append_all(words, hashed, indices);
    for (std::size_t at = 0; at < rows.size(); ++at) take(rows[at], indices[at]);
  }
  if (words.empty()) {
    fail_at(file_, kWholeFile, "it holds no words; each line needs a word and a {}", kind_.value);
  }
  warn_of_quotes();
  return words;
}

bool TableReader::parse(const Line& line, TableRow& row) {
  const std::string_view text = data_row(line.text, layout_);
  if (text.empty()) return false;
  const std::optional<Cells> cells = split_row(text, layout_.format);
  if (!cells && layout_.format == TableFormat::kCountFirst && line.text.front() == ' ' &&
      is_number(text)) {
    warn(execution_,
         message_at(file_, line.number, "skipped what `uniq -c` counted for empty lines"));
    return false;
  }
  if (cells) row = {without_quotes(cells->word, line.number), cells->value, 0, line.number};
  if (!cells || row.word.empty() || row.value.empty()) {
    fail_at(file_, line.number, "{} is not a word and a {} in the `{}` format; mend the line{}",
            excerpt(trim(line.text)), kind_.value, name_of(layout_.format),
            detected_ ? fmt::format(", or name another format with {}", kind_.flag) : "");
  }
  if (detected_ && splits_two_ways(*cells, layout_.format) &&
      (layout_.labels || is_number(row.value))) {
    fail_at(file_, line.number,
            "{} has more than two columns; mend the line, or give `{} {}` to take {} as the word",
            excerpt(text), kind_.flag, name_of(layout_.format), excerpt(row.word));
  }
  check_word(file_, line.number, row.word);
  if (!layout_.labels) row.number = whole_value(row);
  return true;
}

std::string_view TableReader::without_quotes(std::string_view word, std::uint64_t line) {
  if (!word.starts_with('"')) return word;
  if (!is_quoted(word)) {
    bare_quotes_ = true;
    return word;
  }
  if (first_quoted_line_ == 0) first_quoted_line_ = line;
  if (!layout_.quoted) return word;
  return trim(unquoted_.emplace_back(unquote(word)));
}

std::uint64_t TableReader::whole_value(const TableRow& row) {
  using enum WholeNumber::Kind;
  const WholeNumber number = parse_whole_number(row.value);
  if (number.kind == kAmbiguous && !layout_.thousands) {
    fail_at(file_, row.line,
            "{} may be {} or have decimals; save the numbers without separators or decimals",
            excerpt(row.value), number.value);
  } else if (number.kind == kAmbiguous && !std::exchange(told_of_thousands_, true)) {
    warn(execution_, message_at(file_, row.line, "took {} as {}, and others like it",
                                excerpt(row.value), number.value));
  } else if (number.kind != kAmbiguous && number.kind != kWhole) {
    fail_at(file_, row.line, "the {} {} is not a whole number of 0 or more; {}", kind_.value,
            excerpt(row.value),
            number.kind == kFraction ? "scale or round the values" : "mend or delete the line");
  }
  return number.value;
}

void TableReader::warn_of_quotes() const {
  // The layout was chosen from the first lines, and the whole file may speak against it.
  if (first_quoted_line_ != 0 && layout_.quoted == bare_quotes_) {
    warn(execution_,
         message_at(file_, first_quoted_line_, "{}",
                    layout_.quoted ? "took the quotes here as those of CSV, though other words "
                                     "have bare ones; tabs and no header would keep them all"
                                   : "kept the quotes here as part of the word; if a spreadsheet "
                                     "added them, save the table as CSV"));
  }
}

}  // namespace divgroup
