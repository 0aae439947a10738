#include <numeric>
#include <vector>

#include "tests/fuzz/checks.hpp"

void divgroup::fuzz::run(std::string_view bytes) {
  check_table_parser(bytes, parse_counts);

  const WordList words = corpus_words(bytes);
  std::vector<std::uint64_t> counts(words.size());
  std::iota(counts.begin(), counts.end(), bytes.size() % 3);
  if (!words.empty()) check_round_trip(Vocabulary(words, counts));
}
