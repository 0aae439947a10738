#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "divgroup/vocabulary.hpp"
#include "divgroup/words.hpp"

namespace divgroup::test {

inline WordList word_list(const std::vector<std::string>& words) {
  WordList list;
  for (const std::string& word : words) list.push_back(word);
  return list;
}

/// A vocabulary in a form that is easy to write, and that failures print.
using Entries = std::vector<std::pair<std::string, std::uint64_t>>;

inline Entries entries_of(const Vocabulary& vocabulary) {
  Entries entries;
  for (std::size_t word = 0; word < vocabulary.size(); ++word) {
    entries.emplace_back(vocabulary.words()[word], vocabulary.counts()[word]);
  }
  return entries;
}

}  // namespace divgroup::test
