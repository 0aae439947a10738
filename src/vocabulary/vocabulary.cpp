#include "divgroup/vocabulary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "divgroup/error.hpp"
#include "support/sort_by_count.hpp"
#include "vocabulary/total_count.hpp"

namespace divgroup {

Vocabulary::Vocabulary(WordList words, std::vector<std::uint64_t> counts)
    : words_(std::move(words)), counts_(std::move(counts)), total_(total_count(counts_)) {
  if (words_.size() != counts_.size()) {
    throw InputError(
        fmt::format("Vocabulary: {} words but {} counts", words_.size(), counts_.size()));
  }
}

Vocabulary Vocabulary::once_each(WordList words) {
  std::vector<std::uint64_t> counts(words.size(), 1);
  return {std::move(words), std::move(counts)};
}

bool look_like_ids(std::span<const std::uint64_t> counts) {
  // Real counts can run from 1 by chance in a short list. Added tokens leave gaps in a long one.
  std::vector<bool> seen(counts.size() < 10 ? counts.size() : counts.size() * 5 / 4);
  for (const std::uint64_t count : counts) {
    if (count >= seen.size() || seen[count]) return false;
    seen[count] = true;
  }
  return counts.size() >= 3;
}

Vocabulary prune(Vocabulary vocabulary, const PruneOptions& options) {
  if (options.min_count == 0 && options.max_words >= vocabulary.size()) return vocabulary;
  std::vector<std::uint32_t> kept = indices_by_falling_count(vocabulary.counts());
  kept.resize(std::min(kept.size(), options.max_words));
  std::erase_if(kept,
                [&](std::uint32_t word) { return vocabulary.counts()[word] < options.min_count; });
  std::ranges::sort(kept);

  WordList words;
  std::vector<std::uint64_t> counts;
  for (const std::uint32_t word : kept) {
    words.push_back(vocabulary.words()[word]);
    counts.push_back(vocabulary.counts()[word]);
  }
  return {std::move(words), std::move(counts)};
}

}  // namespace divgroup
