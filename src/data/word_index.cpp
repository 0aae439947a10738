#include "data/word_index.hpp"

#include <algorithm>

namespace divgroup {

WordIndex::WordIndex(const WordList& words) : table_(words.size()) {
  look_up_all(
      words.size(), [&](std::size_t i) { return table_.prefetch(hash_word(words[i])); },
      [&](std::size_t i, std::uint64_t hash) {
        const HashedWord word(words[i], hash);
        Slot& slot = table_.find(word.tag, Holds{words, word});
        if (slot.is_free()) table_.put(slot, {word.tag, static_cast<std::uint32_t>(i)});
      });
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
    for (std::size_t i = begin; i < end; ++i) table_.prefetch(batch[i].tag);
    for (std::size_t i = begin; i < end; ++i) {
      const Slot first = table_.home(batch[i].tag);
      const Slot second = table_.home(batch[i].tag + 1);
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

std::uint32_t WordIndex::append(WordList& words, const HashedWord& word, Slot& free_slot) {
  const auto index = static_cast<std::uint32_t>(words.size());
  words.push_back(word.word());
  table_.put(free_slot, {word.tag, index});
  return index;
}

}  // namespace divgroup
