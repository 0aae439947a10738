#include <algorithm>
#include <cstring>
#include <deque>
#include <utility>
#include <vector>

#include "io/matrices/bare_matrix.hpp"
#include "io/matrices/vector_formats.hpp"
#include "io/matrices/vector_layout.hpp"
#include "io/stream/text.hpp"
#include "io/tables/table_row.hpp"
#include "support/options.hpp"
#include "support/thread_team.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kValuesPerParseTask = 1 << 13;
constexpr std::size_t kValuesPerBatch = 1 << 20;

/// Reads the rows of a text file of vectors, a batch at a time.
class TextRows {
 public:
  TextRows(InputFile& file, const std::optional<Shape>& header, bool guess, bool has_words,
           const Execution& execution)
      : file_(file),
        header_(header),
        execution_(execution),
        reader_(file, kReadingVectors, execution),
        lines_(reader_.next_block()),
        team_(execution.threads) {
    if (header && !lines_.empty()) skip(1);
    if (lines_.empty()) fail_as_without_vectors(file);
    layout_ = detect_vector_layout(file, lines_, header, guess, has_words);
    if (!layout_.has_names) return;
    warn(execution, message_at(file, lines_.front().number, "skipped {} as a header",
                               excerpt(trim(lines_.front().text))));
    skip(1);
  }

  [[nodiscard]] const VectorLayout& layout() const { return layout_; }

  /// The size of the next batch, or 0 at the end. The words of the last one are then gone.
  std::size_t next_batch() {
    skip(std::exchange(batch_, 0));
    batch_ = std::min(lines_.size(), kValuesPerBatch / layout_.dimensions);
    if (header_ && rows_ + batch_ > header_->rows) {
      fail_at(file_, lines_[header_->rows - rows_].number,
              "the header says {} vectors, but more follow; mend the header", header_->rows);
    }
    if (header_ && batch_ == 0 && rows_ < header_->rows) {
      fail_at(file_, kWholeFile,
              "the header says {} vectors, but there are {}; get a whole copy, or mend the header",
              header_->rows, rows_);
    }
    rows_ += batch_;
    return batch_;
  }

  /// Fills the batch's values, and returns its words.
  std::span<const std::string_view> parse(float* values) {
    const std::size_t dimensions = layout_.dimensions;
    words_.resize(batch_);
    team_.run_ranges(
        batch_, kValuesPerParseTask / dimensions + 1, [&](auto begin, auto end, unsigned) {
          for (std::size_t row = begin; row < end; ++row) {
            words_[row] =
                parse_word_and_values(lines_[row], {&values[row * dimensions], dimensions});
          }
        });
    unquoted_.clear();
    for (std::size_t row = 0; row < batch_; ++row) settle(lines_[row], words_[row]);
    return words_;
  }

 private:
  void skip(std::size_t lines) {
    lines_ = lines < lines_.size() ? lines_.subspan(lines) : reader_.next_block();
  }

  std::string_view parse_word_and_values(const Line& line, std::span<float> values) const {
    if (layout_.bare) check_bare(line);
    const std::string_view word = parse_row(file_, line, layout_, values);
    check_word(file_, line.number, word);
    return word;
  }

  void check_bare(const Line& line) const {
    std::string_view text = trim(layout_.body(line.text));
    const std::string_view first = take_first_field(text);
    if (layout_.separator == ' ' && !parse_value(first)) fail_as_unlike(line, "a word");
  }

  [[noreturn]] void fail_as_unlike(const Line& line, std::string_view what) const {
    fail_at(
        file_, line.number,
        "{} has {}, unlike the first lines; mend it, or give {} to take all words as they stand",
        excerpt(trim(line.text)), what,
        option::kVectorsFormat.choosing("VectorsFormat", header_ ? "word2vec" : "glove"));
  }

  void settle(const Line& line, std::string_view& word) {
    if (layout_.may_quote && is_quoted(word)) {
      word = unquoted_.emplace_back(unquote(word));
    } else if (layout_.all_quoted && !word.empty()) {
      fail_as_unlike(line, "no quotes around its word");
    } else if (!warned_ && !layout_.tabbed && count_trailing_numbers(word, ' ') > 0) {
      // Such a word may be a shorter one with a value too many.
      warn(execution_,
           message_at(file_, line.number, "took {} as the word, since a vector has {} numbers",
                      excerpt(word), layout_.dimensions));
      warned_ = true;
    }
  }

  InputFile& file_;
  std::optional<Shape> header_;
  const Execution& execution_;
  LineReader reader_;
  std::span<const Line> lines_;  // the batch, and the rest of its block
  ThreadTeam team_;
  VectorLayout layout_;
  std::size_t batch_ = 0;
  std::uint64_t rows_ = 0;
  std::vector<std::string_view> words_;
  std::deque<std::string> unquoted_;
  bool warned_ = false;
};

/// The values are held until the end, as only the number of rows says how to read the words.
WordVectors read_bare_rows(const InputFile& file, TextRows& rows, InputFile* words,
                           const Execution& execution) {
  const std::size_t dimensions = rows.layout().dimensions;
  std::vector<float> values;
  while (const std::size_t batch = rows.next_batch()) {
    values.resize(values.size() + batch * dimensions);
    rows.parse(&values[values.size() - batch * dimensions]);
  }
  const BareMatrix matrix(file, {values.size() / dimensions, dimensions}, words, execution);
  return matrix.read(NumberType::kFloat32, [&](std::size_t first, std::span<char> bytes) {
    std::memcpy(bytes.data(), &values[first * dimensions], bytes.size());
  });
}

}  // namespace

WordVectors read_text_vectors(InputFile& file, const std::optional<Shape>& header, bool guess,
                              InputFile* words, const Execution& execution) {
  if (header) check_shape(file, *header, 2);  // a digit and a space
  TextRows rows(file, header, guess, words != nullptr, execution);
  if (rows.layout().bare) return read_bare_rows(file, rows, words, execution);
  if (words != nullptr) fail_as_named(file);
  VectorCollector collector(file, header.value_or(Shape{0, rows.layout().dimensions}),
                            NumberType::kFloat32, execution);
  while (const std::size_t batch = rows.next_batch()) {
    collector.add(rows.parse(reinterpret_cast<float*>(collector.room(batch))));
  }
  return collector.finish();
}

}  // namespace divgroup
