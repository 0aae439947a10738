#include "io/matrices/bare_matrix.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "io/stream/line_reader.hpp"
#include "io/stream/text.hpp"
#include "io/tables/column_names.hpp"
#include "io/tables/table_row.hpp"
#include "io/tables/whole_number.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kBatchBytes = 1 << 21;

/// The lines of a file, without their ends. Blank ones are kept only if they must be rows.
WordList read_lines(InputFile& file, std::size_t rows, const Execution& execution) {
  begin_text(file);
  LineReader reader(file, "reading words", execution);
  WordList texts;
  std::vector<std::uint64_t> numbers;
  for (auto lines = reader.next_block(); !lines.empty(); lines = reader.next_block()) {
    for (const Line& line : lines) {
      if (line.text.size() > limits::kWordBytes) check_word(file, line.number, trim(line.text));
      texts.push_back(line.text.size() > limits::kWordBytes ? trim(line.text) : line.text);
      numbers.push_back(line.number);
    }
  }
  const bool blanks_are_rows = texts.size() < rows && !numbers.empty() &&
                               (numbers.back() == rows || reader.lines_read() == rows);
  if (!blanks_are_rows) return texts;
  WordList all;
  for (std::size_t at = 0; all.size() < rows;) {
    all.push_back(at < numbers.size() && numbers[at] == all.size() + 1 ? texts[at++] : "");
  }
  return all;
}

/// The separator after which each line has a count, if there is one and the words before it differ.
/// Titles such as `Route 1` and `Route 2` do not.
std::optional<char> separator_before_counts(const WordList& lines, std::size_t first) {
  for (const char separator : {' ', ','}) {
    WordList words;
    WordIndex index;
    bool all_fit = lines.size() > first + 1;
    for (std::size_t at = first; at < lines.size() && all_fit; ++at) {
      if (lines[at].empty()) continue;
      const std::optional<Cells> cells = split_pair(lines[at], separator, false);
      const std::size_t known = words.size();
      all_fit = cells && is_number(cells->value) && !is_crowded(*cells, separator, false) &&
                index.find_or_append(words, cells->word) == known;
    }
    if (all_fit) return separator;
  }
  return std::nullopt;
}

/// One word a line, or a table with a row for each word, such as GloVe's vocabulary or the
/// TensorFlow projector's metadata.
WordList read_names(InputFile& file, std::size_t rows, const Execution& execution) {
  WordList lines = read_lines(file, rows, execution);
  if (lines.empty()) return lines;
  const bool tabs = contains(trim(lines[0]), '\t');
  std::vector<std::string_view> cells;
  split_cells(lines[0], tabs ? '\t' : ',', cells);
  const std::optional<std::size_t> named =
      lines.size() == rows + 1 ? column_for(cells, Role::kWord) : std::nullopt;
  const std::size_t first = named ? 1 : 0;
  std::optional<char> separator = tabs ? '\t' : separator_before_counts(lines, first);
  if (named && cells.size() > 1 && !tabs) separator = ',';
  // Without a header, only the first column that is not a number can be the words'.
  const auto text = std::ranges::find_if_not(cells, is_number);
  const std::size_t column = named.value_or(tabs && text != cells.end() ? text - cells.begin() : 0);
  if (named || separator) {
    warn(execution, message_at(file, kWholeFile, "took its words from column {}{}", column + 1,
                               named ? ", below its header" : ""));
  }

  WordList names;
  for (std::size_t at = first; at < lines.size(); ++at) {
    std::string_view word = trim(lines[at]);
    if (separator && !named && !tabs && !word.empty()) {
      word = split_pair(lines[at], *separator, false).value_or(Cells()).word;
    } else if (separator) {
      split_cells(lines[at], *separator, cells);
      word = column < cells.size() ? cells[column] : "";
    }
    check_word(file, kWholeFile, word);
    named || separator == ',' ? names.push_back(unquote(word)) : names.push_back(word);
  }
  return names;
}

}  // namespace

BareMatrix::BareMatrix(const InputFile& file, const Shape& shape, InputFile* words,
                       const Execution& execution)
    : file_(file), shape_(shape), execution_(execution) {
  if (words == nullptr) return;
  names_ = read_names(*words, shape.rows, execution);
  if (names_.size() != shape.rows) {
    fail_at(file, kWholeFile, "it has {} rows, but {} has {} words; {}", shape.rows, words->name(),
            names_.size(),
            names_.size() == shape.dimensions ? "save the matrix transposed"
                                              : "give one word a line for each row");
  }
}

WordVectors BareMatrix::read(NumberType type,
                             const std::function<void(std::size_t, std::span<char>)>& fill) const {
  const std::size_t row_bytes = shape_.dimensions * size_of(type);
  const bool numbered = names_.empty();
  VectorCollector collector(file_, shape_, type, execution_);
  std::vector<std::string_view> batch;
  std::vector<std::string> numbers;
  for (std::size_t first = 0; first < shape_.rows; first += batch.size()) {
    report_progress(execution_, kReadingVectors, first, shape_.rows);
    batch.resize(std::min(shape_.rows - first, kBatchBytes / row_bytes));
    numbers.resize(numbered ? batch.size() : 0);
    for (std::size_t row = 0; row < batch.size(); ++row) {
      batch[row] = numbered ? numbers[row] = std::to_string(first + row) : names_[first + row];
    }
    fill(first, {collector.room(batch.size()), batch.size() * row_bytes});
    collector.add(batch);
  }
  WordVectors table = collector.finish();
  if (numbered) table.words = WordList::numerals(shape_.rows);
  return table;
}

}  // namespace divgroup
