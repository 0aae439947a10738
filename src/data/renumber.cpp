#include "data/renumber.hpp"

#include <algorithm>
#include <utility>

namespace divgroup {

std::vector<std::uint32_t> places_among(const WordList& words, const WordIndex& index,
                                        const WordList& wanted, ThreadTeam& team) {
  std::vector<std::uint32_t> places(wanted.size());
  team.run_ranges(wanted.size(), 1 << 12, [&](std::size_t begin, std::size_t end, unsigned) {
    std::vector<HashedWord> batch;
    batch.reserve(end - begin);
    for (std::size_t word = begin; word < end; ++word) batch.emplace_back(wanted[word]);
    std::vector<std::uint32_t> found;
    index.find_all(words, batch, found);
    std::ranges::copy(found, places.data() + begin);
  });
  return places;
}

void append_renumbered(std::span<const NeighbourPair> pairs, std::span<const std::uint32_t> new_ids,
                       std::vector<NeighbourPair>& renumbered) {
  const auto stays = [&](std::uint32_t& word) {
    if (word == kLineEdge) return true;
    word = new_ids[word];
    return word != kNoWord;
  };
  for (NeighbourPair pair : pairs) {
    if (stays(pair.left) && stays(pair.right)) renumbered.push_back(pair);
  }
}

Vocabulary with_neighbours(Vocabulary vocabulary, const std::vector<NeighbourPair>& pairs) {
  std::vector counts(vocabulary.counts().begin(), vocabulary.counts().end());
  return {std::move(vocabulary).words(), std::move(counts), pairs};
}

}  // namespace divgroup
