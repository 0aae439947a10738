#include <algorithm>
#include <cmath>
#include <deque>
#include <vector>

#include "io/matrices/vector_formats.hpp"
#include "io/stream/messages.hpp"
#include "io/tables/counts_checks.hpp"
#include "io/tables/real_number.hpp"
#include "io/tables/survey.hpp"
#include "io/tables/table_reader.hpp"
#include "io/tables/table_row.hpp"
#include "support/text.hpp"
#include "support/thread_team.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kValuesPerParseTask = 1 << 13;

/// Turns the rows of a table into words and values. Many threads may parse at once.
class VectorParser {
 public:
  VectorParser(const TableReader& reader, std::span<const Line> rows)
      : reader_(reader), layout_(reader.layout()), dimensions_(layout_.values.size()) {
    const std::size_t first = layout_.values[0];
    plain_ = !layout_.lists && !layout_.decimal_comma && std::ranges::is_sorted(layout_.values) &&
             first + dimensions_ == layout_.width && layout_.values.back() + 1 == layout_.width &&
             std::ranges::adjacent_find(layout_.values) == layout_.values.end();
    Row cells;
    if (layout_.lists) {
      if (dimensions_ > 1) {
        fail_at(reader.file(), rows[0].number,
                "{} has a list of numbers beside other values; choose the word's column and the "
                "list's with {}",
                excerpt(trim(rows[0].text)), option::kVectorsColumns.name());
      }
      reader.split(rows[0], cells);
      split_list(std::string_view(cells[first]), cells);
      dimensions_ = cells.size();
    }
    if (layout_.word == kNoColumn || reader.request().is_literal()) return;
    may_quote_ = layout_.has_header || !is_blank(layout_.separator) || layout_.word > 0;
    // A sorted vocabulary may start with quotes, so outside CSV most of the block has to have them.
    const auto quoted = std::ranges::count_if(rows, [&](Line row) {
      return row.text.starts_with('"') && is_quoted(take_cell(row.text, layout_.separator));
    });
    all_quoted_ = !may_quote_ && quoted > 1 && quoted == std::ssize(rows);
    may_quote_ |= quoted > 1 && 2 * quoted > std::ssize(rows);
  }

  [[nodiscard]] std::size_t dimensions() const { return dimensions_; }

  /// Fills `values`, and returns the word with any quotes still on.
  std::string_view parse(const Line& line, std::span<double> values, Row& cells) const {
    std::string_view word;
    if (plain_) {
      std::string_view rest = line.text;
      for (std::size_t column = 0; column < layout_.values[0]; ++column) {
        const std::string_view cell = take_cell(rest, layout_.separator);
        if (column == layout_.word) word = cell;
      }
      if (parse_plain_reals(trim(rest), layout_.separator, values)) return word;
    }
    reader_.split(line, cells);
    if (layout_.word != kNoColumn) word = cells[layout_.word];
    if (layout_.lists) {
      split_list(std::string_view(cells[layout_.values[0]]), cells);
      if (cells.size() != dimensions_) {
        fail_at(reader_.file(), line.number,
                "{} has {} numbers, where the first row has {}; mend or delete the line",
                excerpt(trim(line.text)), cells.size(), dimensions_);
      }
    }
    for (std::size_t at = 0; at < dimensions_; ++at) {
      values[at] = value_of(line, cells[layout_.lists ? at : layout_.values[at]], at);
    }
    if (layout_.spills && !reader_.request().is_literal()) check_spilled(line, word);
    return word;
  }

  /// The word without quotes. `unquoted` holds it if it had any.
  std::string_view settle(const Line& line, std::string_view word,
                          std::deque<std::string>& unquoted) const {
    if (may_quote_ && is_quoted(word)) {
      word = unquoted.emplace_back(unquote(word));
    } else if (all_quoted_ && !word.empty()) {
      fail_at(reader_.file(), line.number,
              "{} has no quotes around its word, unlike the first lines; mend it, or give {} to "
              "take all words as they stand",
              excerpt(trim(line.text)), layout_.as_option(reader_.request()));
    }
    check_word(reader_.file(), line.number, word);
    return word;
  }

 private:
  [[nodiscard]] double value_of(const Line& line, std::string_view cell,
                                std::size_t dimension) const {
    const std::optional<double> value = parse_real(cell, layout_.decimal_comma);
    if (value && std::isfinite(*value)) return *value;
    const bool may_be_word = dimension == 0 && layout_.values[0] == 0 && !layout_.has_header &&
                             !layout_.lists && layout_.width > 1 &&
                             kind_of(cell, Role::kVector) == CellKind::kText;
    fail_at(reader_.file(), line.number, "{} is {}; mend or delete the line{}", excerpt(cell),
            value ? "NaN, infinity or too large"
            : parse_real(cell, !layout_.decimal_comma)
                ? "not plainly a number, as its mark may part thousands"
                : "not a number",
            may_be_word ? fmt::format(", or give {} if the first column holds words",
                                      layout_.as_option(reader_.request()))
                        : "");
  }

  /// A word that took cells which were over may be a shorter one with a value too many.
  void check_spilled(const Line& line, std::string_view word) const {
    std::string_view rest = word;
    const bool too_long = layout_.separator == ' '
                              ? !is_quoted(word) &&
                                    holds_numbers(take_last_field(rest), Role::kVector) &&
                                    !rest.empty()
                              : is_crowded({word, {}}, layout_.separator, false);
    if (!too_long) return;
    fail_at(
        reader_.file(), line.number,
        "{} has more than a word and {} numbers; mend the line, or give {} to take {} as the word",
        excerpt(trim(line.text)), dimensions_, layout_.as_option(reader_.request()), excerpt(word));
  }

  const TableReader& reader_;
  const Layout& layout_;
  std::size_t dimensions_;
  bool plain_ = false;  // the values are the last columns, and are written in the usual way
  bool may_quote_ = false;
  bool all_quoted_ = false;
};

void check_stated_dimensions(const TableReader& reader, const Line& first, std::size_t found) {
  const std::size_t stated = reader.request().stated_dimensions;
  if (stated == 0 || stated == found) return;
  fail_at(reader.file(), first.number,
          "the header says {} dimensions, but the vectors have {}; mend it{}", stated, found,
          found > 1 ? ""
                    : fmt::format(", or give {} if the first line is a vector",
                                  option::kVectorsFormat.choosing("VectorsFormat", "glove")));
}

/// A word and a whole number on each line is a table of counts, ids or groups.
void refuse_counts(const TableReader& reader, std::span<const Line> rows) {
  const Layout& layout = reader.layout();
  const TableRequest& request = reader.request();
  if (layout.values.size() > 1 || layout.word == kNoColumn || request.stated_dimensions > 0 ||
      request.vectors_format != VectorsFormat::kAuto || !request.columns.empty()) {
    return;
  }
  const Column values = survey(rows.first(std::min<std::size_t>(rows.size(), 1000)), layout,
                               Role::kVector)[layout.values[0]];
  if (values.other_numbers + values.lists > 0) return;
  fail_at(
      reader.file(), rows[0].number,
      "{} is a word and one whole number; read counts with {}, or give {} if it is a vector",
      excerpt(trim(rows[0].text)), in_terms("read_counts()", "--counts", "Vocabulary.load"),
      option::kVectorsColumns.set_to(fmt::format("{},{}", layout.word + 1, layout.values[0] + 1)));
}

/// Watches for a spreadsheet's last row, `Total`, by the sum of the first dimension.
class TotalWatch {
 public:
  void add(std::string_view word, double value, std::uint64_t line) {
    const bool is_sum =
        rows_++ > 1 && value != 0 && std::abs(value - sum_) <= 1e-4 * std::abs(sum_);
    total_line_ = is_sum && is_total_row(word, 1, 1) ? line : kWholeFile;
    sum_ += value;
  }

  void check(const InputFile& file) const {
    if (total_line_ == kWholeFile) return;
    fail_at(file, total_line_,
            "this row is the total of the others, not a vector; delete the line");
  }

 private:
  double sum_ = 0;
  std::uint64_t rows_ = 0;
  std::uint64_t total_line_ = kWholeFile;
};

}  // namespace

WordList read_text_vectors(InputFile& file, const std::optional<Shape>& header,
                           const VectorsFileOptions& options, GatheredRows& gathered,
                           const Execution& execution) {
  if (header && header->rows == 0 && gathered.has_shards() &&
      trim(file.peek(kLineBytes)).find('\n') == std::string_view::npos)
    return {};
  if (header) check_shape(file, *header, 2);  // a digit and a space
  const Shape stated = header.value_or(Shape());
  TableReader reader(file,
                     {.role = Role::kVector,
                      .columns = options.columns,
                      .shared_columns = options.shared_columns,
                      .vectors_format = options.format,
                      .stated_dimensions = stated.dimensions,
                      .has_words_file = !options.words.empty()},
                     execution);
  std::span<const Line> lines = reader.next_rows();
  if (lines.empty()) fail_as_without_vectors(file);
  const VectorParser parser(reader, lines);
  const std::size_t dimensions = parser.dimensions();
  check_stated_dimensions(reader, lines[0], dimensions);
  check_shape(file, {1, dimensions}, 0);
  refuse_counts(reader, lines);
  gathered.check_order_of_columns(file, reader.value_names());

  VectorCollector collector(file, {stated.rows, dimensions}, NumberType::kFloat64, gathered,
                            execution);
  ThreadTeam team(execution.threads);
  std::vector<std::string_view> words;
  TotalWatch total;
  while (!lines.empty()) {
    const std::size_t rows = std::min(lines.size(), kTextBatchValues / dimensions);
    if (header && collector.rows() + rows > stated.rows) {
      fail_at(file, lines[stated.rows - collector.rows()].number,
              "the header says {} vectors, but more follow; mend the header", stated.rows);
    }
    const std::span values(reinterpret_cast<double*>(collector.room(rows)), rows * dimensions);
    words.resize(rows);
    team.run_ranges(
        rows, kValuesPerParseTask / dimensions + 1, [&](auto begin, auto end, unsigned) {
          Row cells;
          for (std::size_t row = begin; row < end; ++row) {
            words[row] =
                parser.parse(lines[row], values.subspan(row * dimensions, dimensions), cells);
          }
        });
    if (reader.layout().word == kNoColumn) words.clear();
    std::deque<std::string> unquoted;
    for (std::size_t row = 0; row < words.size(); ++row) {
      words[row] = parser.settle(lines[row], words[row], unquoted);
      total.add(words[row], values[row * dimensions], lines[row].number);
    }
    collector.add(rows, words);
    lines = rows < lines.size() ? lines.subspan(rows) : reader.next_rows();
  }
  if (collector.rows() < stated.rows) {
    fail_at(file, kWholeFile,
            "the header says {} vectors, but there are {}; get a whole copy, or mend the header",
            stated.rows, collector.rows());
  }
  if (options.format == VectorsFormat::kAuto) total.check(file);
  return collector.finish();
}

}  // namespace divgroup
