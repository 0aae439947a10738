#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "data/tokens.hpp"
#include "io/corpus/corpus_reader.hpp"
#include "tests/fuzz/checks.hpp"
#include "tests/support/files.hpp"

namespace divgroup::fuzz {
namespace {

constexpr std::size_t kMostFiles = 3;
constexpr std::string_view kSpaces = " \t\n\v\f\r";
constexpr std::string_view kLineEnd = "\n";

/// Words, with a kLineEnd after those of each line.
using Items = std::vector<std::string>;

/// The text of a file, which may be compressed.
std::string text_of(const std::filesystem::path& path) {
  InputFile file(path);
  std::string text(file.peek(CorpusReader::kChunkBytes));
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  return text;
}

/// CR ends lines in a file whose start has one between words, and no LF.
char line_end_of(std::string_view text) {
  const std::string_view head = text.substr(0, 1 << 16);
  const std::size_t first_return = head.find('\r', head.find_first_not_of(kSpaces));
  const bool between_words = head.find_first_not_of(kSpaces, first_return) != head.npos;
  return between_words && head.find('\n') == head.npos ? '\r' : '\n';
}

void split_byte_by_byte(std::string text, char line_end, Items& items) {
  for (std::size_t at = 0; (at = text.find("\xef\xbb\xbf", at)) != text.npos;) text.erase(at, 3);
  if (!text.empty() && text.back() != line_end && text.back() != '\n') text += '\n';
  bool inside_word = false;
  for (const char byte : text) {
    const bool is_space = kSpaces.find(byte) != kSpaces.npos;
    if (!is_space && !inside_word) items.emplace_back();
    if (!is_space) items.back() += byte;
    if (byte == line_end || byte == '\n') items.emplace_back(kLineEnd);
    inside_word = !is_space;
  }
}

/// The field "t" of each record, through a whole tree. It throws for what is not such a record.
std::string fields_of(const std::string& text) {
  std::istringstream lines(text);
  std::string fields;
  for (std::string line; std::getline(lines, line, line_end_of(text));) {
    while (line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);
    if (line.find_first_not_of(kSpaces) == line.npos) continue;
    auto field = nlohmann::json::parse(line).at("t").get<std::string>();
    std::ranges::replace(field, '\n', ' ');
    fields += field + '\n';
  }
  return fields;
}

/// Nothing if the reader refuses the files.
std::optional<Items> split_in_chunks(const std::vector<std::filesystem::path>& paths,
                                     const CorpusOptions& options, std::size_t chunk_bytes) {
  Items items;
  Tokens tokens;
  try {
    CorpusReader reader(paths, options, Company::kAlone, chunk_bytes);
    for (std::string chunk; reader.next(chunk);) {
      tokens.split(chunk);
      tokens.walk([&](std::size_t index) { items.emplace_back(tokens[index]); },
                  [&] { items.emplace_back(kLineEnd); });
    }
  } catch (const InputError&) {
    return std::nullopt;
  }
  return items;
}

/// The reader may refuse files, but then it must at every chunk size.
void check_reader(const std::vector<std::filesystem::path>& paths, const CorpusOptions& options,
                  const std::optional<Items>& expected, std::size_t size) {
  const std::optional<Items> whole = split_in_chunks(paths, options, 1 << 15);
  if (whole && whole != expected) std::abort();
  for (const std::size_t chunk_bytes : {1 + size % 7, 8 + size % 131}) {
    if (split_in_chunks(paths, options, chunk_bytes) != whole) std::abort();
  }
}

std::optional<Items> items_of_fields(const std::filesystem::path& path) {
  try {
    Items items;
    split_byte_by_byte(fields_of(text_of(path)), '\n', items);
    return items;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace

/// The input is up to three corpus files, with bars between them. The first is also read as
/// JSON lines.
void run(std::string_view bytes) {
  static test::TemporaryFolder folder;
  const std::size_t size = bytes.size();
  std::vector<std::filesystem::path> paths;
  do {
    const std::string_view file =
        paths.size() + 1 < kMostFiles ? bytes.substr(0, bytes.find('|')) : bytes;
    paths.push_back(folder.write(std::to_string(paths.size()), file));
    bytes.remove_prefix(std::min(file.size() + 1, bytes.size()));
  } while (!bytes.empty());

  std::optional<Items> expected = Items();
  try {
    for (const std::filesystem::path& path : paths) {
      const std::string text = text_of(path);
      if (text.size() > 1 << 14) return;  // unpacked, it is too slow to read in tiny chunks
      split_byte_by_byte(text, line_end_of(text), *expected);
    }
  } catch (const InputError&) {
    expected.reset();  // a damaged compressed file
  }

  check_reader(paths, {}, expected, size);
  check_reader(paths, {.format = CorpusFormat::kText}, expected, size);
  if (expected) check_reader({paths.front()}, {.field = "t"}, items_of_fields(paths.front()), size);
}

}  // namespace divgroup::fuzz
