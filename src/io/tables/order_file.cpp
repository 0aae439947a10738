#include <algorithm>

#include "divgroup/files.hpp"
#include "io/matrices/npy_header.hpp"
#include "io/stream/line_reader.hpp"
#include "io/stream/messages.hpp"
#include "io/stream/signatures.hpp"
#include "io/stream/text.hpp"

namespace divgroup {
namespace {

std::vector<std::uint32_t> read_row_numbers(InputFile& file, std::size_t rows) {
  const NpyHeader header = read_npy_header(file);
  if (header.kind != 'i' || header.width < 4 || header.big_endian || header.shape.size() != 1 ||
      header.shape[0] == 0) {
    fail_at(file, kWholeFile,
            "its type is {} and its shape {}; save a vector of row numbers as int64",
            excerpt(header.type_text), excerpt(header.shape_text));
  }
  std::vector<std::uint32_t> numbers;
  while (numbers.size() < header.shape[0]) {
    std::uint64_t number = 0;  // the processors that we run on are little-endian
    if (file.read(reinterpret_cast<char*>(&number), header.width) < header.width) {
      fail_as_cut_short(file);
    }
    if (number >= rows) {
      fail_at(file, kWholeFile,
              "entry {} (counting from 0) is not one of the rows 0 to {}; drop it", numbers.size(),
              rows - 1);
    }
    numbers.push_back(static_cast<std::uint32_t>(number));
  }
  check_npy_ends(file);
  return numbers;
}

}  // namespace

std::vector<std::uint32_t> read_order(const std::filesystem::path& path, const WordList& words,
                                      const Execution& execution) {
  InputFile file(path, execution);
  if (file.peek(kNpySignature.size()) == kNpySignature) return read_row_numbers(file, words.size());
  begin_text(file);
  LineReader reader(file, "reading words", execution);
  WordList listed;
  std::vector<std::uint64_t> line_of;
  for (auto lines = reader.next_block(); !lines.empty(); lines = reader.next_block()) {
    for (const Line& line : lines) {
      const std::string_view word = trim(line.text);
      if (contains(word, '\t')) {
        fail_at(file, line.number, "{} holds a tab; give one word a line, as `cut -f1` leaves them",
                excerpt(word));
      }
      check_word(file, line.number, word);
      listed.push_back(word);
      line_of.push_back(line.number);
    }
  }
  if (listed.empty()) fail_at(file, kWholeFile, "it holds no words; give one a line");
  std::vector<std::uint32_t> indices = words.find_all(listed);
  if (const auto unknown = std::ranges::find(indices, kNoWord); unknown != indices.end()) {
    const auto at = static_cast<std::size_t>(unknown - indices.begin());
    fail_at(file, line_of[at], "{} is not among the {} words; mend or delete the line",
            excerpt(listed[at]), words.size());
  }
  return indices;
}

}  // namespace divgroup
