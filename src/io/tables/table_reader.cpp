#include "io/tables/table_reader.hpp"

#include <algorithm>
#include <utility>

#include "io/stream/text.hpp"
#include "io/tables/whole_number.hpp"
#include "support/progress.hpp"
#include "vocabulary/word_index.hpp"

namespace divgroup {
namespace {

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

}  // namespace

TableReader::TableReader(InputFile& file, const TableRequest& request, const Execution& execution)
    : file_(file),
      request_(request),
      execution_(execution),
      lines_(file, request.is_grouping() ? kReadingGroups : "reading counts", execution) {
  if (request.format == TableFormat::kAuto && is_json(file)) {
    fail_at(file, kWholeFile,
            "it is JSON, such as a vocabulary of ids; give `word<TAB>{}` lines, or count a corpus "
            "with {}",
            request.value(), option::counting());
  }
  block_ = lines_.next_block();
  if (block_.size() == 1 && !request.is_grouping() && is_bare_header(block_[0].text)) block_ = {};
  if (block_.empty()) return;
  layout_ = detect_layout(file, block_.first(std::min(block_.size(), kSampleLines)), request);
  for (const Line& line : block_.first(layout_.heading_lines)) {
    if (is_empty_row(line.text, layout_.separator)) continue;
    warn(execution, message_at(file, line.number, "skipped {} as a title or header",
                               excerpt(trim(line.text))));
  }
  if (layout_.has_header) header_ = block_[layout_.heading_lines - 1].text;
  if (layout_.width > 2 && request.columns.empty()) {
    warn(execution,
         message_at(file, kWholeFile, "took its words from column {} and its {}s from column {}",
                    layout_.word + 1, request.value(), layout_.value + 1));
  } else if (block_.size() > 1 && trim(block_[0].text) == "0\t1" && !request.is_grouping() &&
             !is_digit(block_[1].text.front())) {
    warn(execution, message_at(file, block_[0].number,
                               R"(took "0\t1" as a row; if it is pandas's header, delete it)"));
  }
  block_ = block_.subspan(layout_.heading_lines);
}

Table TableReader::read(const ValueOf& value_of, const Combine& combine) {
  Table table;
  WordIndex index;
  std::vector<TableRow> rows;
  std::vector<std::uint64_t> values;
  std::vector<HashedWord> hashed;
  std::vector<std::uint32_t> indices;
  while (!block_.empty() || !(block_ = lines_.next_block()).empty()) {
    rows.clear();
    values.clear();
    hashed.clear();
    for (; !block_.empty() && rows.size() < kBatchRows; block_ = block_.subspan(1)) {
      if (TableRow row; parse(block_.front(), row)) {
        rows.push_back(row);
        values.push_back(value_of(row));
        hashed.emplace_back(row.word);
      }
    }
    index.find_or_append_all(table.words, hashed, indices);
    for (std::size_t at = 0; at < rows.size(); ++at) {
      indices[at] == table.values.size() ? table.values.push_back(values[at])
                                         : combine(table.values[indices[at]], values[at], rows[at]);
    }
  }
  if (quoted_.words > 0 && quotes_are_csv(table.values.size()))
    table = without_quotes(table, combine);
  blank_words_.report(file_, execution_);
  return table;
}

bool TableReader::parse(const Line& line, TableRow& row) {
  const char separator = layout_.separator;
  // Shards that were joined end to end repeat their header.
  if (line.text == header_ || is_empty_row(line.text, separator)) return false;
  const std::optional<Cells> cells = layout_.split(line.text, scratch_);
  if (cells) row = {cells->word, inside_quotes(cells->value), line.number};
  const bool has_value = cells && !row.value.empty();
  if (has_value && row.word.empty() && (layout_.labels || is_number(row.value))) {
    blank_words_.add(line.number);
    return false;
  }
  if (!has_value || row.word.empty()) {
    fail_at(file_, line.number, "{} is not a word and a {}{}; mend or delete the line",
            excerpt(trim(line.text)), request_.value(),
            layout_.width > 2 ? fmt::format(" among {} columns", layout_.width) : "");
  }
  if (layout_.width == 2 && request_.format == TableFormat::kAuto && separator != '\t' &&
      is_crowded(*cells, separator, layout_.value == 0) && !contains(row.word, '\t') &&
      (layout_.labels || is_number(row.value))) {
    fail_at(file_, line.number,
            "{} has more than two columns; mend the line, or give {} to take {} as the word",
            excerpt(trim(line.text)), layout_.as_option(request_), excerpt(row.word));
  }
  check_word(file_, line.number, row.word);
  quoted_.values |= row.value.size() != cells->value.size();
  if (row.word.front() == '"') note_quotes(row.word, line.number);
  if (row.word.starts_with(kByteOrderMark) && !std::exchange(told_of_mark_, true)) {
    warn(execution_, stray_mark_message(file_, line.number));
  }
  return true;
}

void TableReader::note_quotes(std::string_view word, std::uint64_t line) {
  if (!is_quoted(word)) {
    if (quoted_.first_unclosed_line == 0) quoted_.first_unclosed_line = line;
    return;
  }
  if (quoted_.words++ == 0) quoted_.first_line = line;
  quoted_.around_separator |= contains(word, layout_.separator);
  if (!is_quoted(word, Escape::kDoubled)) quoted_.escape = Escape::kBackslash;
}

// Our own files, and most that scripts write, take quotes as they come. Those have no header.
bool TableReader::quotes_are_csv(std::size_t words) const {
  const char separator = layout_.separator;
  const bool mostly = separator != '\t' && quoted_.words > 1 && 2 * quoted_.words > words;
  const bool may_be = layout_.has_header || quoted_.values || contains(",;", separator) || mostly;
  if (may_be && quoted_.first_unclosed_line == 0) return true;
  if (may_be && request_.format == TableFormat::kAuto &&
      (quoted_.values || quoted_.around_separator || mostly)) {
    fail_at(file_, quoted_.first_unclosed_line,
            "its word opens a quote that it does not close, though line {} is quoted as CSV is; "
            "mend the line",
            quoted_.first_line);
  }
  if (may_be || quoted_.first_unclosed_line == 0) {
    warn(execution_,
         message_at(file_, quoted_.first_line, "kept the quotes here as part of the word{}",
                    may_be ? ", as other words have unclosed ones"
                           : "; if a spreadsheet added them, save the table as CSV"));
  }
  return false;
}

Table TableReader::without_quotes(const Table& table, const Combine& combine) {
  Table plain;
  WordIndex index;
  for (std::size_t at = 0; at < table.values.size(); ++at) {
    const std::string word = unquote(table.words[at], quoted_.escape);
    if (word.empty()) {
      blank_words_.add(kWholeFile);
    } else if (const std::uint32_t found = index.find_or_append(plain.words, word);
               found == plain.values.size()) {
      plain.values.push_back(table.values[at]);
    } else {
      combine(plain.values[found], table.values[at], {word, {}});
    }
  }
  return plain;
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
    fail_at(file_, row.line, "the {} {} is not a whole number of 0 or more; {}", request_.value(),
            excerpt(row.value),
            number.kind == kFraction ? "scale or round the values" : "mend or delete the line");
  }
  return number.value;
}

void fail_as_empty(const InputFile& file, const TableRequest& request) {
  fail_at(file, kWholeFile, "it holds no words; each line needs a word and a {}", request.value());
}

}  // namespace divgroup
