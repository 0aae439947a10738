#include "divgroup/vocabulary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "data/renumber.hpp"
#include "data/total_count.hpp"
#include "divgroup/error.hpp"
#include "support/large_vector.hpp"
#include "support/sort_by_count.hpp"

namespace divgroup {

Vocabulary::Vocabulary(WordList words, std::vector<std::uint64_t> counts)
    : words_(std::move(words)), counts_(std::move(counts)), total_(total_count(counts_)) {
  if (words_.size() != counts_.size()) {
    throw InputError(
        fmt::format("Vocabulary: {} words but {} counts", words_.size(), counts_.size()));
  }
}

Vocabulary::Vocabulary(WordList words, std::vector<std::uint64_t> counts,
                       const std::vector<NeighbourPair>& pairs)
    : Vocabulary(std::move(words), std::move(counts)) {
  if (pairs.empty()) return;
  // A counting sort by the left word, in which the line's edge comes last.
  const auto place = [&](std::uint32_t word) { return word == kLineEdge ? size() : word; };
  std::vector<std::size_t> starts(size() + 2);
  std::vector<std::uint64_t> room_before = counts_;
  std::vector<std::uint64_t> room_after = counts_;
  const auto takes = [&](std::vector<std::uint64_t>& room, std::uint32_t word,
                         std::uint64_t count) {
    if (word == kLineEdge) return true;
    if (word >= size() || room[word] < count) return false;
    room[word] -= count;
    return true;
  };
  for (const auto& [left, right, count] : pairs) {
    if ((left == kLineEdge && right == kLineEdge) || !takes(room_after, left, count) ||
        !takes(room_before, right, count)) {
      throw InputError(fmt::format(
          "Vocabulary: the neighbours {} and {} do not fit its words and counts", left, right));
    }
    ++starts[place(left) + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  neighbours_ = large_container<std::vector<NeighbourPair>>(pairs.size());
  for (const NeighbourPair& pair : pairs) neighbours_[starts[place(pair.left)]++] = pair;

  std::size_t kept = 0;
  for (std::size_t left = 0, begin = 0; left <= size(); begin = starts[left++]) {
    const std::span run(neighbours_.data() + begin, starts[left] - begin);
    std::ranges::sort(run, {}, &NeighbourPair::right);
    const std::size_t first = kept;
    for (const NeighbourPair pair : run) {
      if (kept > first && neighbours_[kept - 1].right == pair.right) {
        neighbours_[kept - 1].count += pair.count;
      } else if (pair.count > 0) {
        neighbours_[kept++] = pair;
      }
    }
  }
  neighbours_.resize(kept);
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
  std::vector<std::uint32_t> new_ids(vocabulary.size(), kNoWord);
  for (const std::uint32_t word : kept) {
    new_ids[word] = static_cast<std::uint32_t>(words.size());
    words.push_back(vocabulary.words()[word]);
    counts.push_back(vocabulary.counts()[word]);
  }
  std::vector<NeighbourPair> pairs;
  append_renumbered(vocabulary.neighbours(), new_ids, pairs);
  return {std::move(words), std::move(counts), pairs};
}

}  // namespace divgroup
