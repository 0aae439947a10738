#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/word_index.hpp"
#include "divgroup/vocabulary.hpp"
#include "support/thread_team.hpp"

// Carries what is known of words from one list of them to another.
namespace divgroup {

/// For each of `wanted`, its place among the indexed `words`, or kNoWord.
std::vector<std::uint32_t> places_among(const WordList& words, const WordIndex& index,
                                        const WordList& wanted, ThreadTeam& team);

/// Appends the pairs with `new_ids[id]` for each id, but none with a word that has become kNoWord.
void append_renumbered(std::span<const NeighbourPair> pairs, std::span<const std::uint32_t> new_ids,
                       std::vector<NeighbourPair>& renumbered);

/// The vocabulary with these neighbours in place of its own.
Vocabulary with_neighbours(Vocabulary vocabulary, const std::vector<NeighbourPair>& pairs);

}  // namespace divgroup
