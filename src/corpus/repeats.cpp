#include "corpus/repeats.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace divgroup {
namespace {

constexpr std::size_t kKeyBytes = 16;
constexpr std::size_t kLargestCache = 1 << 16;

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

// Whether a token is a repeat cannot be predicted, so the loop has no branch on it.
void Repeats::find(const Tokens& tokens) {
  tokens_ = &tokens;
  const std::size_t count = tokens.size();
  if (entry_of_.size() < count) {
    cache_.assign(std::min(std::bit_ceil(count), kLargestCache), 0);
    keys_.resize(2 * count, {0, 0});
    first_token_.resize(2 * count);
    times_.resize(2 * count);
    entry_of_.resize(2 * count);
  }
  std::uint32_t* const cache = cache_.data();
  const std::size_t cache_mask = cache_.size() - 1;
  const char* const text_end = tokens.text().data() + tokens.text().size();
  std::uint32_t entries = 0;
  for (std::uint32_t token = 0; token < count; ++token) {
    const std::string_view word = tokens[token];
    const bool readable = text_end - word.data() >= std::ptrdiff_t{kKeyBytes};
    Key key = {0, 0};
    if (readable) std::memcpy(&key, word.data(), kKeyBytes);
    const std::size_t length =
        word.size() * static_cast<std::size_t>((word.size() < kKeyBytes) & readable);
    key = {key.low & kMasks[length][0], (key.high & kMasks[length][1]) | length << 56};

    const std::size_t slot =
        ((key.low * 0x9e3779b97f4a7c15 + key.high * 0xc2b2ae3d27d4eb4f) >> 48) & cache_mask;
    const std::uint32_t cached = cache[slot];  // it may be from an earlier call
    const std::uint64_t difference =
        (keys_[cached].low ^ key.low) | (keys_[cached].high ^ key.high);
    const std::uint32_t is_new =
        static_cast<std::uint32_t>((difference != 0) | (cached >= entries) | (length == 0));
    const std::uint32_t entry = cached + ((entries - cached) & -is_new);
    keys_[entries] = key;
    first_token_[entries] = token;
    cache[slot] = entry_of_[token] = entry;
    entries += is_new;
  }
  size_ = entries;
  std::fill_n(times_.begin(), size_, 0);
  for (std::size_t token = 0; token < count; ++token) ++times_[entry_of_[token]];
}

}  // namespace divgroup
