#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <memory>

#include "divgroup/error.hpp"
#include "divgroup/files.hpp"
#include "divgroup/limits.hpp"
#include "io/stream/npy_header.hpp"
#include "io/stream/output_name.hpp"
#include "io/stream/signatures.hpp"
#include "io/tables/counts_checks.hpp"
#include "io/tables/grouping_formats.hpp"
#include "support/options.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kPieceBytes = 1 << 18;
constexpr std::size_t kMostDigits = 20;

/// The words lie end to end, and searching them all at once is far quicker than one by one.
bool any_tab_or_line_break(const WordList& words) {
  if (words.empty()) return false;
  const std::string_view last = words[words.size() - 1];
  const char* begin = words[0].data();
  const std::string_view all(begin, last.data() + last.size());
  return contains(all, '\t') || contains(all, '\n') || contains(all, '\r');
}

/// Gathers lines into pieces that are worth a system call.
class RowWriter {
 public:
  /// The name of a matrix's row may be blank, where a word of a table may not.
  RowWriter(const WordList& words, OutputFile& file, bool of_rows = false)
      : file_(file), of_rows_(of_rows), may_hold_breaks_(any_tab_or_line_break(words)) {
    check_output_name(file.path(), Content::kTable);
  }

  void write(std::string_view word) { end_line(put(word)); }

  void write(std::string_view word, std::uint64_t value) {
    char* end = put(word);
    *end++ = '\t';
    end_line(std::to_chars(end, end + kMostDigits, value).ptr);
  }

  void write(std::string_view word, std::span<const std::uint32_t> values) {
    char* end = put(word);
    for (const std::uint32_t value : values) {
      *end++ = '\t';
      end = advance(std::to_chars(end, end + kMostDigits, value).ptr);
    }
    end_line(end);
  }

  void write(std::string_view word, double value) {
    char* end = put(word);
    *end++ = '\t';
    end_line(std::to_chars(end, end + kMostDigits, value, std::chars_format::general, 9).ptr);
  }

  void write(std::string_view word, std::string_view other) {
    char* end = put(word);
    *end++ = '\t';
    end_line(put(other, end));
  }

  void flush() {
    const std::string_view piece(buffer_.get(), used_);
    // Readers drop one byte-order mark and take what follows it as text, whatever it looks like.
    if (at_start_ && !starts_as_plain_text(piece)) file_.write(kByteOrderMark);
    file_.write(piece);
    at_start_ = false;
    used_ = 0;
  }

 private:
  char* put(std::string_view word) { return put(word, buffer_.get() + used_); }

  char* put(std::string_view word, char* at) const {
    if (word.empty() && of_rows_) return at;
    if (word.empty() || is_blank(word.front()) || is_blank(word.back()) ||
        (may_hold_breaks_ && holds_tab_or_line_break(word))) {
      throw InputError(fmt::format(
          "cannot write the word {}: a word in a file must not be empty, hold a tab or a line "
          "break, or start or end with white space; rename it",
          excerpt(word)));
    }
    return std::ranges::copy(word, at).out;
  }

  /// Takes the bytes up to `end`, and returns where the next ones go.
  char* advance(const char* end) {
    used_ = static_cast<std::size_t>(end - buffer_.get());
    if (used_ >= kPieceBytes) flush();
    return buffer_.get() + used_;
  }

  void end_line(char* end) {
    *end++ = '\n';
    advance(end);
  }

  OutputFile& file_;
  bool of_rows_;
  bool may_hold_breaks_;
  std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(
      kPieceBytes + 2 * limits::kWordBytes + kMostDigits + 2);
  std::size_t used_ = 0;
  bool at_start_ = true;
};

std::string_view word_at(const WordList& words, std::size_t index) {
  if (index >= words.size()) {
    throw InputError(
        fmt::format("cannot write an order: no word {} among {}", index, words.size()));
  }
  return words[index];
}

/// As int64, which NumPy and PyTorch index with. kNoWord becomes -1.
void write_row_numbers(const WordList& words, std::span<const std::uint32_t> rows,
                       OutputFile& file) {
  std::string bytes = npy_header_bytes("<i8", {rows.size()});
  for (const std::uint32_t row : rows) {
    if (row != kNoWord) word_at(words, row);
    const std::uint64_t value = row == kNoWord ? UINT64_MAX : row;
    for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(value >> shift);
  }
  file.write(bytes);
}

}  // namespace

void write_counts(const Vocabulary& vocabulary, OutputFile& file) {
  const WordList& words = vocabulary.words();
  // The counts of a repeated word add up, so rows of 0 at both ends show that all are counts.
  const bool guarded = could_mislead(vocabulary);
  RowWriter writer(words, file);
  if (guarded) writer.write(words[0], std::uint64_t{0});
  for (std::size_t at = 0; at < words.size(); ++at)
    writer.write(words[at], vocabulary.counts()[at]);
  if (guarded) writer.write(words[words.size() - 1], std::uint64_t{0});
  writer.flush();
}

bool takes_token_ids(const std::filesystem::path& path) { return names_array(path); }

void check_grouping_output(const std::filesystem::path& path,
                           const GroupingOutputOptions& options) {
  if (options.keepdims && !takes_token_ids(path)) {
    throw OptionError(option::kKeepdims.name() + " shapes an array; end the output's name in .npy");
  }
}

void write_grouping(const Grouping& grouping, OutputFile& file,
                    const GroupingOutputOptions& options) {
  check_grouping_output(file.path(), options);
  if (takes_token_ids(file.path())) return write_npy_grouping(grouping, file, options.keepdims);
  RowWriter writer(grouping.words(), file);
  for (std::size_t word = 0; word < grouping.size(); ++word) {
    writer.write(grouping.words()[word], grouping.groups_of(word));
  }
  writer.flush();
}

void write_order(const WordList& words, std::span<const std::uint32_t> order, OutputFile& file) {
  if (names_array(file.path())) return write_row_numbers(words, order, file);
  RowWriter writer(words, file, /*of_rows=*/true);
  for (const std::uint32_t index : order) writer.write(word_at(words, index));
  writer.flush();
}

void write_distances(const WordList& words, const Coreset& coreset, OutputFile& file) {
  if (coreset.distances.size() != coreset.picks.size()) {
    throw InputError(fmt::format("write_distances: {} picks but {} distances", coreset.picks.size(),
                                 coreset.distances.size()));
  }
  RowWriter writer(words, file, /*of_rows=*/true);
  for (std::size_t i = 0; i < coreset.picks.size(); ++i) {
    writer.write(word_at(words, coreset.picks[i]), coreset.distances[i]);
  }
  writer.flush();
}

void write_assignment(const WordList& words, const Coreset& coreset, OutputFile& file) {
  if (coreset.nearest.size() != words.size()) {
    throw InputError(fmt::format("write_assignment: {} words but {} nearest picks", words.size(),
                                 coreset.nearest.size()));
  }
  if (names_array(file.path())) return write_row_numbers(words, coreset.nearest, file);
  RowWriter writer(words, file, /*of_rows=*/true);
  for (std::size_t row = 0; row < words.size(); ++row) {
    if (coreset.nearest[row] == kNoWord) continue;
    writer.write(words[row], word_at(words, coreset.nearest[row]));
  }
  writer.flush();
}

}  // namespace divgroup
