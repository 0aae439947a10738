#pragma once

#include <cstdint>
#include <span>

#include "divgroup/vocabulary.hpp"
#include "support/thread_team.hpp"

namespace divgroup {

struct CountedWords {
  const WordList* words = nullptr;
  std::span<const std::uint64_t> counts;
};

/// Joins parts that share no word into one vocabulary, by count descending, then bytes.
Vocabulary sort_vocabulary(std::span<const CountedWords> parts, ThreadTeam& team);

}  // namespace divgroup
