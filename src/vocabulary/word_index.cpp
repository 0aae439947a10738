#include "vocabulary/word_index.hpp"

#include <array>
#include <bit>
#include <utility>

namespace divgroup {

WordIndex::WordIndex(const WordList& words) {
  reserve(words.size());
  std::array<HashedWord, 32> batch;
  for (std::size_t first = 0; first < words.size(); first += batch.size()) {
    const std::size_t size = std::min(batch.size(), words.size() - first);
    for (std::size_t i = 0; i < size; ++i) {
      batch[i] = HashedWord(words[first + i]);
      __builtin_prefetch(&slots_[batch[i].tag & (slots_.size() - 1)]);
    }
    for (std::size_t i = 0; i < size; ++i) {
      Slot& slot = slots_[probe(words, batch[i])];
      if (slot.index == kNoWord) slot = {batch[i].tag, static_cast<std::uint32_t>(first + i)};
    }
  }
}

std::uint32_t WordIndex::append(WordList& words, const HashedWord& word) {
  reserve(words.size() + 1);
  Slot& slot = slots_[probe(words, word)];
  words.push_back(word.word());
  slot = {word.tag, static_cast<std::uint32_t>(words.size() - 1)};
  return slot.index;
}

void WordIndex::reserve(std::size_t words) {
  if (2 * words <= slots_.size()) return;
  const LargeVector<Slot> old = std::exchange(slots_, LargeVector<Slot>(std::bit_ceil(2 * words)));
  const std::size_t mask = slots_.size() - 1;
  for (const Slot slot : old) {
    if (slot.index == kNoWord) continue;
    std::size_t at = slot.tag & mask;
    while (slots_[at].index != kNoWord) at = (at + 1) & mask;
    slots_[at] = slot;
  }
}

}  // namespace divgroup
