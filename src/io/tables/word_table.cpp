#include "io/tables/word_table.hpp"

#include <algorithm>
#include <utility>

#include "data/word_index.hpp"
#include "io/stream/messages.hpp"
#include "io/tables/table_row.hpp"
#include "io/tables/whole_number.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kBatchRows = 1024;

/// Whether quotes are those of CSV is settled by the whole file.
struct Quotes {
  std::size_t words = 0;
  std::uint64_t first_line = 0;
  std::uint64_t first_unclosed_line = 0;
  bool values = false;
  bool around_separator = false;
  Escape escape = Escape::kDoubled;

  void add(std::string_view word, std::uint64_t line, char separator) {
    if (!is_quoted(word)) {
      if (first_unclosed_line == 0) first_unclosed_line = line;
      return;
    }
    if (words++ == 0) first_line = line;
    around_separator |= contains(word, separator);
    if (!is_quoted(word, Escape::kDoubled)) escape = Escape::kBackslash;
  }

  /// Our own files, and most that scripts write, take quotes as they come. Those have no header.
  [[nodiscard]] bool are_csv(const TableReader& reader, std::size_t all_words) const {
    const Layout& layout = reader.layout();
    const bool mostly = layout.separator != '\t' && words > 1 && 2 * words > all_words;
    const bool may_be = layout.has_header || values || contains(",;", layout.separator) || mostly;
    if (words == 0 || !may_be) return false;
    if (first_unclosed_line != 0 && reader.request().format == TableFormat::kAuto &&
        (values || around_separator || mostly)) {
      fail_at(reader.file(), first_unclosed_line,
              "its word opens a quote that it does not close, though line {} is quoted as CSV is; "
              "mend the line",
              first_line);
    }
    return first_unclosed_line == 0;
  }
};

class WordTableReader {
 public:
  WordTableReader(TableReader& reader, const ValueOf& value_of, const Combine& combine)
      : reader_(reader), layout_(reader.layout()), value_of_(value_of), combine_(combine) {}

  WordTable read(const Execution& execution) {
    for (auto rows = reader_.next_rows(); !rows.empty(); rows = reader_.next_rows()) {
      for (std::size_t at = 0; at < rows.size(); at += kBatchRows) {
        for (const Line& line : rows.subspan(at, std::min(kBatchRows, rows.size() - at)))
          parse(line);
        add_batch();
      }
    }
    if (quotes_.are_csv(reader_, table_.words.size())) take_quotes_off();
    if (blank_words_ > 0) {
      note(execution, "skipped",
           message_at(reader_.file(), first_blank_line_, "a row whose word is blank{}",
                      blank_words_ > 1 ? fmt::format(", and {} more", blank_words_ - 1) : ""));
    }
    return std::move(table_);
  }

 private:
  void parse(const Line& line) {
    reader_.split(line, cells_);
    const std::string_view word = cells_[layout_.word];
    const std::string_view first = inside_quotes(cells_[layout_.values[0]]);
    const bool has_value =
        !first.empty() && (layout_.labels || is_plain_digits(first) || is_number(first));
    if (word.empty() && has_value) return skip_blank(line.number);
    if (word.empty() || first.empty()) {
      fail_at(reader_.file(), line.number, "{} is not a word and a {}; mend or delete the line",
              excerpt(trim(line.text)), reader_.request().value());
    }
    if (layout_.pair && layout_.separator != '\t' && has_value &&
        reader_.request().format == TableFormat::kAuto &&
        is_crowded({word, cells_[layout_.values[0]]}, layout_.separator, layout_.value_first) &&
        !contains(word, '\t')) {
      fail_at(reader_.file(), line.number,
              "{} has more than two columns; mend the line, or give {} to take {} as the word",
              excerpt(trim(line.text)), layout_.as_option(reader_.request()), excerpt(word));
    }
    check_word(reader_.file(), line.number, word);
    quotes_.values |= first.size() != cells_[layout_.values[0]].size();
    if (word.front() == '"') quotes_.add(word, line.number, layout_.separator);
    for (const std::size_t column : layout_.values) {
      values_.push_back(value_of_({word, inside_quotes(cells_[column]), line.number}));
    }
    words_.emplace_back(word);
    lines_.push_back(line.number);
  }

  static bool is_plain_digits(std::string_view text) { return std::ranges::all_of(text, is_digit); }

  void skip_blank(std::uint64_t line) {
    if (blank_words_++ == 0) first_blank_line_ = line;
  }

  void add_batch() {
    const std::size_t width = layout_.values.size();
    index_.find_or_append_all(table_.words, words_, indices_);
    for (std::size_t row = 0, at = 0; row < words_.size(); ++row) {
      for (std::size_t kept = indices_[row] * width; at < (row + 1) * width; ++at, ++kept) {
        kept == table_.values.size()
            ? table_.values.push_back(values_[at])
            : combine_(table_.values[kept], values_[at], {words_[row].word(), {}, lines_[row]});
      }
    }
    words_.clear();
    values_.clear();
    lines_.clear();
  }

  void take_quotes_off() {
    const WordTable quoted = std::exchange(table_, {});
    const std::size_t width = layout_.values.size();
    index_ = {};
    for (std::size_t at = 0; at < quoted.words.size(); ++at) {
      const std::string word = unquote(quoted.words[at], quotes_.escape);
      if (word.empty()) {
        skip_blank(kWholeFile);
        continue;
      }
      const auto values = std::span(quoted.values).subspan(at * width, width);
      values_.assign(values.begin(), values.end());
      words_.emplace_back(word);
      lines_.push_back(kWholeFile);
      add_batch();
    }
  }

  TableReader& reader_;
  const Layout& layout_;
  const ValueOf& value_of_;
  const Combine& combine_;
  WordTable table_;
  WordIndex index_;
  Quotes quotes_;
  std::uint64_t blank_words_ = 0;
  std::uint64_t first_blank_line_ = kWholeFile;

  Row cells_;
  std::vector<HashedWord> words_;  // this and the rest hold a batch of rows
  std::vector<std::uint64_t> values_;
  std::vector<std::uint64_t> lines_;
  std::vector<std::uint32_t> indices_;
};

}  // namespace

WordTable read_word_table(TableReader& reader, const ValueOf& value_of, const Combine& combine,
                          const Execution& execution) {
  return WordTableReader(reader, value_of, combine).read(execution);
}

std::uint64_t whole_value(const TableReader& reader, const TableCell& cell) {
  using enum WholeNumber::Kind;
  const WholeNumber number = parse_whole_number(cell.value);
  if (number.kind == kWhole || (number.kind == kAmbiguous && reader.layout().thousands))
    return number.value;
  if (number.kind == kAmbiguous) {
    fail_at(reader.file(), cell.line,
            "{} may be {} or have decimals; save the numbers without separators or decimals",
            excerpt(cell.value), number.value);
  }
  fail_at(reader.file(), cell.line, "the {} {} is not a whole number of 0 or more; {}",
          reader.request().value(), excerpt(cell.value),
          number.kind == kFraction ? "scale or round the values"
          : number.kind == kNegative && !reader.request().is_grouping()
              ? "mend the line, or if these are the scores of a SentencePiece .vocab, count the "
                "corpus that spm_encode gives, with " +
                    option::counting()
              : "mend or delete the line");
}

void fail_as_empty(const InputFile& file, const TableRequest& request) {
  fail_at(file, kWholeFile, "it holds no words; each line needs a word and a {}", request.value());
}

}  // namespace divgroup
