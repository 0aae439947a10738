#include "tests/fuzz/checks.hpp"

#include <cmath>
#include <cstdlib>
#include <vector>

#include "data/word_index.hpp"
#include "support/text.hpp"
#include "tests/support/files.hpp"

namespace divgroup::fuzz {
namespace {

template <class Table, class Write, class Read>
void write_and_read(const Table& table, const Write& write, const Read& read) {
  static const test::TemporaryFolder folder;
  // A file that is never committed spares the disk a flush for each input.
  OutputFile file(folder / "table");
  write(table, file);
  if (read(file.temporary_path(), {}, kOneThread) != table) std::abort();
}

}  // namespace

void check_round_trip(const Vocabulary& vocabulary) {
  write_and_read(vocabulary, write_counts, read_counts);
}

void check_round_trip(const Grouping& grouping) {
  // Ids that are far apart are read only under a named format.
  write_and_read(
      grouping, [](const Grouping& one, OutputFile& file) { write_grouping(one, file); },
      [](const std::filesystem::path& path, const GroupingFileOptions&,
         const Execution& execution) {
        return read_grouping(path, {.format = TableFormat::kTab}, execution);
      });
}

void check_round_trip(const WordVectors& table) {
  if (table.words.size() != table.vectors.size()) std::abort();
  for (std::size_t row = 0; row < table.vectors.size(); ++row) {
    if (std::isnan(table.vectors.length(row))) std::abort();
  }
  WordList named;
  WordIndex index;
  for (std::size_t row = 0; row < table.words.size(); ++row) {
    if (!table.words[row].empty()) index.find_or_append(named, table.words[row]);
  }
  if (!named.empty()) check_round_trip(Grouping(named, std::vector<std::uint32_t>(named.size())));
}

void check_round_trip(const Scores& scores) {
  const WordList* words = scores.words.empty() ? nullptr : &scores.words;
  if (scores.values.empty() || scores_for(words, scores.values.size(), scores) != scores.values)
    std::abort();
}

void check_vectors_parser(std::string_view bytes, const VectorsFileOptions& options) {
  check_parser(bytes,
               [&](InputFile& file) { return parse_vectors(file, nullptr, options, kOneThread); });
}

WordList corpus_words(std::string_view bytes) {
  WordList words;
  WordIndex index;
  for (bytes = trim(bytes); !bytes.empty();) index.find_or_append(words, take_first_field(bytes));
  return words;
}

}  // namespace divgroup::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer sets the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  // A zstd frame may ask for a window of 2 GiB, which is past the fuzzers' limit on memory.
  if (bytes.find("\x28\xb5\x2f\xfd") == std::string_view::npos) divgroup::fuzz::run(bytes);
  return 0;
}
