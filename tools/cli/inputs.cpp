#include "inputs.hpp"

#include <fmt/format.h>

#include <utility>
#include <vector>

namespace divgroup::cli {

std::optional<Vocabulary> add_counts_files(std::optional<Vocabulary> of_corpora,
                                           const Arguments& args) {
  if (args.counts.empty()) return of_corpora;
  std::vector<Vocabulary> parts;
  if (of_corpora) parts.push_back(std::move(*of_corpora));
  for (const std::filesystem::path& path : args.counts) {
    parts.push_back(read_counts(path, args.counts_options, args.execution));
  }
  return parts.size() == 1 ? std::move(parts.front()) : merge(parts, args.execution);
}

Vocabulary count_once(const WordList& words) {
  return {words, std::vector<std::uint64_t>(words.size(), 1)};
}

Vectors join_vectors(const WordList& words, WordVectors table, const Arguments& args) {
  Vectors vectors = words == table.words ? std::move(table.vectors) : vectors_for(words, table);
  if (!words.empty() && count_present(vectors) == 0) {
    throw InputError(
        fmt::format("{}: it has a vector for none of the {} words; check that both have the same "
                    "tokens and case",
                    args.vectors.string(), words.size()));
  }
  return vectors;
}

std::size_t count_present(const Vectors& vectors) {
  std::size_t present = 0;
  for (std::size_t row = 0; row < vectors.size(); ++row) present += vectors.is_missing(row) ? 0 : 1;
  return present;
}

std::uint32_t index_of(const WordList& words, std::string_view word, std::string_view flag) {
  for (std::uint32_t index = 0; index < words.size(); ++index) {
    if (words[index] == word) return index;
  }
  throw InputError(fmt::format("{} {:?}: it is not among the {} words", flag, word, words.size()));
}

}  // namespace divgroup::cli
