#include <bit>
#include <cmath>
#include <cstring>
#include <string>
#include <vector>

#include "io/matrices/vector_formats.hpp"
#include "io/stream/line_reader.hpp"
#include "io/stream/messages.hpp"
#include "support/progress.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

static_assert(std::endian::native == std::endian::little,
              "word2vec's floats are copied as they are");

/// Holds any row that is within the limits.
constexpr std::size_t kBinaryBlockBytes = 2 * limits::kWordBytes;

[[noreturn]] void fail_in_row(const InputFile& file, std::uint64_t row, const Shape& header,
                              std::string_view fault) {
  fail_at(file, kWholeFile,
          "read as word2vec binary, with {} vectors of {} dimensions by its header, row {} "
          "(counting from 0) {}; get a whole copy",
          header.rows, header.dimensions, row, fault);
}

/// Whether the bytes are floats of the size that vectors have. Out of step, hardly any are.
bool are_usual_floats(std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(float)) {
    float value = 0;
    std::memcpy(&value, bytes.data() + at, sizeof value);
    const bool usual = std::abs(value) > 0x1p-40F && std::abs(value) < 0x1p16F;
    if (value != 0 && !usual) return false;
  }
  return true;
}

/// Where the space after a row's word is. gensim writes a word's own spaces too, so the word goes
/// on if text follows, and the floats make sense only after that.
std::size_t end_of_word(std::string_view row, std::size_t vector_bytes) {
  constexpr std::size_t kLongestPhrase = 1000;
  const std::size_t first = std::min(row.find(' '), row.size());
  const auto vector_after = [&](std::size_t space) { return row.substr(space + 1, vector_bytes); };
  for (std::size_t at = first + 1; at < first + kLongestPhrase && at + vector_bytes < row.size();) {
    if (row[at] == ' ') {
      if (are_usual_floats(vector_after(first))) break;
      if (are_usual_floats(vector_after(at))) return at;
    }
    if (static_cast<unsigned char>(row[at]) < ' ') break;
    const auto [code, length] = first_character(row.substr(at));
    if (code < 0) break;
    at += length;
  }
  return first;
}

}  // namespace

WordList read_binary_vectors(InputFile& file, const Shape& header, GatheredRows& gathered,
                             const Execution& execution) {
  check_shape(file, header, sizeof(float));
  file.skip(file.peek(kBinaryBlockBytes).find('\n') + 1);
  const std::size_t vector_bytes = header.dimensions * sizeof(float);
  VectorCollector collector(file, header, NumberType::kFloat32, gathered, execution);
  std::vector<std::string_view> words;
  while (collector.rows() < header.rows) {
    report_progress(execution, kReadingVectors, file.stored_bytes_read(), file.stored_bytes());
    const std::string_view block = file.peek(kBinaryBlockBytes);
    std::string_view rest = block;
    words.clear();
    char* values = collector.room(block.size() / vector_bytes);
    for (std::uint64_t row = collector.rows(); row < header.rows; ++row) {
      // The end of a block might hide the rest of a phrase.
      if (block.size() == kBinaryBlockBytes && !words.empty() && rest.size() < vector_bytes + 2048)
        break;
      const std::string_view start = rest.substr(0, end_of_word(rest, vector_bytes));
      const std::string_view word = trim(start);  // some writers end each vector with a newline
      if (word.size() > limits::kWordBytes) check_word(file, kWholeFile, word);
      if (rest.size() < start.size() + 1 + vector_bytes) break;
      if (word.empty() ? !are_usual_floats(rest.substr(start.size() + 1, vector_bytes))
                       : holds_tab_or_line_break(word)) {
        fail_in_row(file, row, header, "has no word");
      }
      words.push_back(word);
      values += rest.copy(values, vector_bytes, start.size() + 1);
      rest.remove_prefix(start.size() + 1 + vector_bytes);
    }
    if (words.empty()) fail_in_row(file, collector.rows(), header, "is cut short");
    collector.add(words.size(), words);
    file.skip(block.size() - rest.size());
  }
  const std::string_view tail = file.peek(kBinaryBlockBytes);
  if (tail.size() == kBinaryBlockBytes || !trim(tail).empty()) {
    fail_in_row(file, header.rows, header, "is one too many");
  }
  return collector.finish();
}

}  // namespace divgroup
