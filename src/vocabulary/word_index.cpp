#include "vocabulary/word_index.hpp"

#include <bit>
#include <utility>

namespace divgroup {

WordIndex::WordIndex(const WordList& words) {
  reserve(words.size());
  for (std::uint32_t index = 0; index < words.size(); ++index) {
    const std::uint32_t tag = tag_of(words[index]);
    Slot& slot = slots_[probe(words, words[index], tag)];
    if (slot.index == kNoWord) slot = {tag, index};
  }
}

std::uint32_t WordIndex::find_or_append(WordList& words, std::string_view word) {
  reserve(words.size() + 1);
  const std::uint32_t tag = tag_of(word);
  Slot& slot = slots_[probe(words, word, tag)];
  if (slot.index == kNoWord) {
    words.push_back(word);
    slot = {tag, static_cast<std::uint32_t>(words.size() - 1)};
  }
  return slot.index;
}

void WordIndex::reserve(std::size_t words) {
  if (2 * words <= slots_.size()) return;
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(std::bit_ceil(2 * words)));
  const std::size_t mask = slots_.size() - 1;
  for (const Slot slot : old) {
    if (slot.index == kNoWord) continue;
    std::size_t at = slot.tag & mask;
    while (slots_[at].index != kNoWord) at = (at + 1) & mask;
    slots_[at] = slot;
  }
}

}  // namespace divgroup
