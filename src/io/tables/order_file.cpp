#include <algorithm>
#include <unordered_map>

#include "divgroup/files.hpp"
#include "io/stream/line_reader.hpp"
#include "io/stream/messages.hpp"
#include "io/stream/npy_header.hpp"
#include "io/stream/signatures.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

std::vector<std::uint32_t> read_row_numbers(InputFile& file, std::size_t rows) {
  const NpyHeader header = read_npy_header(file);
  if (header.type.kind != 'i' || header.type.width < 4 || header.type.big_endian ||
      header.shape.size() != 1 || header.shape[0] == 0) {
    fail_at(file, kWholeFile,
            "its type is {} and its shape {}; save a vector of row numbers as int64",
            excerpt(header.type_text), excerpt(header.shape_text));
  }
  std::vector<std::uint32_t> numbers;
  while (numbers.size() < header.shape[0]) {
    std::uint64_t number = 0;  // the processors that we run on are little-endian
    if (file.read(reinterpret_cast<char*>(&number), header.type.width) < header.type.width) {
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

/// A word that several rows have stands for them all if it is listed that often, as in an order.
std::vector<std::uint32_t> rows_of_repeated_words(const InputFile& file, const WordList& words,
                                                  std::vector<std::uint32_t> listed,
                                                  std::span<const std::uint64_t> line_of) {
  if (words.is_numerals()) return listed;
  const std::vector<std::uint32_t> first_of = words.find_all(words);
  std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> unlisted;
  for (std::uint32_t row = 0; row < words.size(); ++row) {
    if (first_of[row] != row) unlisted[first_of[row]].push_back(row);
  }
  std::unordered_map<std::uint32_t, std::uint64_t> first_line;
  for (std::size_t at = 0; at < listed.size(); ++at) {
    const auto others = unlisted.find(listed[at]);
    if (others == unlisted.end() || first_line.try_emplace(listed[at], line_of[at]).second ||
        others->second.empty())
      continue;
    listed[at] = others->second.back();
    others->second.pop_back();
  }
  for (const std::uint32_t row : listed) {
    if (!first_line.contains(row) || unlisted[row].empty()) continue;
    fail_at(file, first_line[row],
            "{} names several rows; list it once for each, or give the rows different names",
            excerpt(words[row]));
  }
  return listed;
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
  return rows_of_repeated_words(file, words, std::move(indices), line_of);
}

}  // namespace divgroup
