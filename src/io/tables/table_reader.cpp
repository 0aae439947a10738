#include "io/tables/table_reader.hpp"

#include <algorithm>
#include <utility>

#include "io/stream/messages.hpp"
#include "io/stream/signatures.hpp"
#include "io/tables/table_row.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

/// So many of a table's first lines tell its form. Those of vectors are long.
constexpr std::size_t kSampleLines = 2000;
constexpr std::size_t kVectorSampleLines = 50;

/// We write a mark only before a word that could mislead a reader, and keep those inside words.
bool begin_with_foreign_mark(InputFile& file, const TableRequest& request) {
  const bool marked = file.peek(kByteOrderMark.size()) == kByteOrderMark;
  if (marked || request.stated_dimensions == 0) begin_text(file);
  return marked && starts_as_plain_text(file.peek(kSignatureBytes));
}

std::string_view stage_of(const TableRequest& request) {
  if (request.is_scores()) return "reading scores";
  return request.is_vectors()    ? kReadingVectors
         : request.is_grouping() ? kReadingGroups
                                 : "reading counts";
}

/// Our own files may start with any word, but they have a tab on the first line.
bool is_json(std::span<const Line> lines) {
  const std::string_view first = trim(lines[0].text);
  if (contains(first, '\t') || !(first.starts_with('{') || first.starts_with('['))) return false;
  if (first.size() == 1) return lines.size() > 1 && trim(lines[1].text).starts_with('"');
  return trim_front(first.substr(1)).starts_with('"') && (first[0] == '{' || first.ends_with(']'));
}

/// Spark saves each pair as its language prints one. With labels, that would pass for CSV.
void refuse_tuples(const InputFile& file, std::span<const Line> sample) {
  const auto is_tuple = [](const Line& line) {
    const std::string_view text = trim(line.text);
    return text.starts_with('(') && text.ends_with(')') && contains(text, ',') &&
           !contains(text, '\t');
  };
  if (!std::ranges::all_of(sample, is_tuple)) return;
  const std::string_view first = trim(sample.front().text);
  fail_at(
      file, sample.front().number, "{} is a printed tuple; make rows of them with `{}`",
      excerpt(first),
      contains("'\"", first[1]) && first.find(", ") != std::string_view::npos
          ? R"(python3 -c 'import ast, fileinput; [print(*ast.literal_eval(line), sep="\t") for line in fileinput.input()]')"
          : R"(sed -E 's/^\((.*),([^,]*)\)\r?$/\1\t\2/')");
}

/// Whether the line is the header of a table of counts, with nothing below it to go by.
bool is_lone_header(std::string_view line) {
  return !std::ranges::any_of(line, is_digit) && names_role(line, Role::kCount) &&
         names_role(line, Role::kWord);
}

}  // namespace

bool Layout::split(std::string_view line, Row& cells) const {
  if (pair) {
    const std::optional<Cells> two = split_pair(line, separator, value_first);
    if (!two) return false;
    cells.resize(2);
    cells[value_first ? 1 : 0] = two->word;
    cells[value_first ? 0 : 1] = two->value;
    return true;
  }
  split_cells(line, separator, cells);
  if (separator != ' ' && cells.size() < width) {
    // Empty cells at the end must at least have their separators.
    if (std::cmp_less(std::ranges::count(line, separator) + 1, width)) return false;
    cells.resize(width);
  } else if (cells.size() + 1 == width && word == 0 && is_blank(line.front())) {
    cells.emplace(cells.begin(), "");  // a blank word went with the white space
  } else if (cells.size() > width && spills && !is_quoted(cells[0])) {
    const auto last = cells.end() - static_cast<std::ptrdiff_t>(width);
    *last = trim(line.substr(0, last->data() + last->size() - line.data()));
    cells.erase(cells.begin(), last);
  }
  return cells.size() == width;
}

TableReader::TableReader(InputFile& file, const TableRequest& request, const Execution& execution)
    : file_(file),
      request_(request),
      drops_marks_(begin_with_foreign_mark(file, request)),
      lines_(file, stage_of(request), execution),
      block_(lines_.next_block()) {
  if (request.stated_dimensions > 0 && !block_.empty()) {
    block_ = block_.size() > 1 ? block_.subspan(1) : lines_.next_block();
  }
  if (block_.size() == 1 && request.role == Role::kCount && is_lone_header(block_[0].text))
    block_ = {};
  if (!block_.empty()) settle_layout(execution);
}

void TableReader::settle_layout(const Execution& execution) {
  const std::size_t most = request_.role == Role::kVector ? kVectorSampleLines : kSampleLines;
  const std::span<const Line> sample = block_.first(std::min(block_.size(), most));
  if (request_.role != Role::kVector) refuse_tuples(file_, sample);
  if (request_.is_scores() && is_json(sample)) {
    fail_at(file_, kWholeFile, "it is JSON; give one score a line, as `jq .score` prints a field");
  }
  if (!request_.is_vectors() && request_.format == TableFormat::kAuto && is_json(sample)) {
    fail_at(file_, kWholeFile,
            "it is JSON, such as a vocabulary of ids; give `word<TAB>{}` lines, or count a corpus "
            "with {}",
            request_.value(), option::counting());
  }
  layout_ = find_separator(file_, sample, request_);
  const Row header = find_heading(file_, sample, request_, layout_);
  // Under a named form, a word keeps its separators unless something says that they part columns.
  if (request_.format != TableFormat::kAuto && header.empty() && request_.columns.empty() &&
      !(request_.is_grouping() && layout_.separator == '\t')) {
    layout_.width = 2;
    layout_.pair = true;
  }
  for (const Line& line : block_.first(layout_.heading_lines)) {
    if (is_empty_row(line.text, layout_.separator)) continue;
    note(execution, "skipped",
         message_at(file_, line.number, "{}, as a title or header", excerpt(trim(line.text))));
  }
  if (layout_.has_header) header_ = trim(block_[layout_.heading_lines - 1].text);
  drops_marks_ |=
      layout_.has_header || !is_blank(layout_.separator) || sample[0].text.ends_with('\r');
  block_ = block_.subspan(layout_.heading_lines);
  if (block_.empty()) {
    if (lines_.next_block().empty()) return;
    fail_at(file_, kWholeFile, "its heading is longer than the limit of {} bytes; shorten it",
            kLineBytes);
  }
  find_columns(file_, header, block_, std::min(block_.size(), most), request_, layout_);
  for (const std::size_t column : layout_.values) {
    if (column >= header.size()) continue;
    const std::string_view name = trim(header[column]);
    value_names_.emplace_back(is_quoted(name) ? unquote(name) : std::string(name));
  }

  const std::size_t read = layout_.values.size() + (layout_.word == kNoColumn ? 0 : 1);
  if (request_.columns.empty() && read < layout_.width && layout_.word != kNoColumn) {
    note(execution, "columns",
         message_at(file_, kWholeFile, "words from column {}, {}s from column {}{}",
                    layout_.word + 1, request_.value(), layout_.values[0] + 1,
                    layout_.values.size() > 1 ? " on" : ""));
  }
}

std::span<const Line> TableReader::next_rows() {
  rows_.clear();
  while (rows_.empty() && (!block_.empty() || !(block_ = lines_.next_block()).empty())) {
    rows_.reserve(block_.size());
    for (Line line : std::exchange(block_, {})) {
      if (drops_marks_ && line.text.starts_with(kByteOrderMark)) {
        line.text.remove_prefix(kByteOrderMark.size());
        if (trim(line.text).empty()) continue;
      }
      // Shards that were joined end to end repeat their header.
      if (layout_.has_header && trim(line.text) == header_) continue;
      if (!is_empty_row(line.text, layout_.separator)) rows_.push_back(line);
    }
  }
  return rows_;
}

void TableReader::split(const Line& line, Row& cells) const {
  if (layout_.split(line.text, cells)) return;
  const bool open_quote = std::ranges::count(line.text, '"') % 2 == 1 && layout_.separator != ' ';
  fail_at(file_, line.number, "{} {}; mend or delete the line", excerpt(trim(line.text)),
          layout_.pair ? fmt::format("is not a word and a {}", request_.value())
          : open_quote ? "opens a quote that it does not close, and no cell may hold a line break"
                       : fmt::format("has {} cell{}, where the other rows have {}", cells.size(),
                                     cells.size() == 1 ? "" : "s", layout_.width));
}

}  // namespace divgroup
