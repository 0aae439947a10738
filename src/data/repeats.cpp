#include "data/repeats.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

namespace divgroup {
namespace {

constexpr std::size_t kKeyBytes = 16;
constexpr std::size_t kLargestCache = 1 << 14;
constexpr std::size_t kTokensPerBlock = 128;

/// For each length, the bits of that many bytes.
constexpr auto kMasks = [] {
  std::array<std::array<std::uint64_t, 2>, kKeyBytes> masks = {};
  for (std::size_t length = 0; length < kKeyBytes; ++length) {
    for (std::size_t byte = 0; byte < length; ++byte)
      masks[length][byte / 8] |= 0xffULL << (byte % 8 * 8);
  }
  return masks;
}();

}  // namespace

/// All zeros, which matches nothing, for a long word or one too near the end to load whole.
inline Repeats::Key Repeats::key_of(std::string_view word, const char* text_end) {
  Key key = {0, 0};
  if (text_end - word.data() < std::ptrdiff_t{kKeyBytes}) return key;
  std::memcpy(&key, word.data(), kKeyBytes);
  const std::size_t length = word.size() & -std::size_t{word.size() < kKeyBytes};
  return {key.low & kMasks[length][0], (key.high & kMasks[length][1]) | length << 56};
}

// Whether a token is a repeat cannot be predicted, so no loop branches on it, and the slots of a
// block are known before the first is read, so the reads overlap.
void Repeats::find(const Tokens& tokens) {
  tokens_ = &tokens;
  const std::size_t slots = std::min(std::bit_ceil(tokens.size()), kLargestCache);
  cached_keys_.assign(slots, {0, 0});
  cached_entries_.assign(slots, 0);
  entry_of_.resize(tokens.size());

  const char* const text_end = tokens.text().data() + tokens.text().size();
  std::array<Key, kTokensPerBlock> keys;
  std::array<std::uint32_t, kTokensPerBlock> slot_of;
  std::uint32_t entries = 0;
  for (std::size_t first = 0; first < tokens.size(); first += kTokensPerBlock) {
    const std::size_t block = std::min(kTokensPerBlock, tokens.size() - first);
    for (std::size_t i = 0; i < block; ++i) {
      const Key key = keys[i] = key_of(tokens[first + i], text_end);
      slot_of[i] =
          ((key.low * 0x9e3779b97f4a7c15 + key.high * 0xc2b2ae3d27d4eb4f) >> 48) & (slots - 1);
      __builtin_prefetch(&cached_keys_[slot_of[i]]);
      __builtin_prefetch(&cached_entries_[slot_of[i]]);
    }
    for (std::size_t i = 0; i < block; ++i) {
      const Key cached = std::exchange(cached_keys_[slot_of[i]], keys[i]);
      const std::uint32_t is_new = ((cached.low ^ keys[i].low) | (cached.high ^ keys[i].high) |
                                    std::uint64_t{cached.high == 0}) != 0;
      std::uint32_t& entry = cached_entries_[slot_of[i]];
      entry += (entries - entry) & -is_new;
      entry_of_[first + i] = entry;
      entries += is_new;
    }
  }

  entries_.assign(entries, {0, 0});
  for (std::uint32_t token = 0; token < tokens.size(); ++token) {
    Entry& entry = entries_[entry_of_[token]];
    entry = {token, entry.times + 1};
  }
}

std::span<const HashedWord> Repeats::hash_words() {
  hashed_.resize(size());
  for (std::size_t entry = 0; entry < size(); ++entry) hashed_[entry] = HashedWord(word(entry));
  return hashed_;
}

}  // namespace divgroup
