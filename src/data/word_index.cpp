#include "data/word_index.hpp"

#include <algorithm>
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

// Finding a word reads a slot, then where its word lies, then the bytes. Each short loop here makes
// one of those reads for a block of words, with no branch to stop them running side by side.
template <class Find>
void WordIndex::for_each_prefetched(const WordList& words, std::span<const HashedWord> batch,
                                    std::vector<std::uint32_t>& indices,
                                    const Find& find_one) const {
  constexpr std::size_t kWordsAtOnce = 128;
  indices.resize(batch.size());
  for (std::size_t begin = 0; begin < batch.size(); begin += kWordsAtOnce) {
    const std::size_t end = std::min(batch.size(), begin + kWordsAtOnce);
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t i = begin; i < end; ++i) __builtin_prefetch(&slots_[batch[i].tag & mask]);
    for (std::size_t i = begin; i < end; ++i) {
      const Slot first = slots_[batch[i].tag & mask];
      const Slot second = slots_[(batch[i].tag + 1) & mask];
      const auto if_tagged = [&](Slot slot) {
        return slot.index & -std::uint32_t{slot.tag == batch[i].tag};
      };
      indices[i] = if_tagged(first) | if_tagged(second);  // only a guess
    }
    for (std::size_t i = begin; i < end; ++i) {
      if (indices[i] < words.size()) __builtin_prefetch(words[indices[i]].data());
    }
    for (std::size_t i = begin; i < end; ++i) indices[i] = find_one(batch[i]);
  }
}

void WordIndex::find_all(const WordList& words, std::span<const HashedWord> batch,
                         std::vector<std::uint32_t>& indices) const {
  for_each_prefetched(words, batch, indices,
                      [&](const HashedWord& word) { return find(words, word); });
}

void WordIndex::find_or_append_all(WordList& words, std::span<const HashedWord> batch,
                                   std::vector<std::uint32_t>& indices) {
  for_each_prefetched(words, batch, indices,
                      [&](const HashedWord& word) { return find_or_append(words, word); });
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
