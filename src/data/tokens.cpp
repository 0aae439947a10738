#include "data/tokens.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "data/check_limits.hpp"
#include "data/marks.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kBlock = 64;
static_assert(std::endian::native == std::endian::little);

/// Bit i is is_blank(block[i]).
std::uint64_t space_bits(const char* block) {
  using Bytes = std::uint8_t __attribute__((vector_size(16)));
  using Halves = std::uint64_t __attribute__((vector_size(16)));
  std::uint64_t bits = 0;
  for (std::size_t at = 0; at < kBlock; at += sizeof(Bytes)) {
    Bytes bytes;
    std::memcpy(&bytes, block + at, sizeof bytes);
    const Halves flags =
        Halves((bytes == ' ') | (bytes - '\t' <= '\r' - '\t')) & 0x8040201008040201;
    constexpr std::uint64_t kSumOfBytes = 0x0101010101010101;
    bits |= (flags[0] * kSumOfBytes >> 56) << at | (flags[1] * kSumOfBytes >> 56) << (at + 8);
  }
  return bits;
}

}  // namespace

std::string_view take_chunk(std::string_view& text) {
  constexpr std::string_view kSpaces = " \t\n\v\f\r";
  const std::size_t least = std::min(text.size(), limits::kWordBytes);
  const std::string_view chunk = text.substr(0, text.find_first_of(kSpaces, least));
  check_word_bytes(chunk.size() - (chunk.find_last_of(kSpaces) + 1));  // npos + 1 is 0
  text.remove_prefix(chunk.size());
  return chunk;
}

void Tokens::split(std::string_view text) {
  text_ = text;
  if (edges_.size() < text.size() + kBlock)
    edges_ = LargeVector<std::uint32_t>(text.size() * 9 / 8 + kBlock);
  std::uint32_t* edge = edges_.data();
  std::uint64_t after_space = 1;
  const auto add_edges = [&](const char* block, std::size_t offset) {
    const std::uint64_t spaces = space_bits(block);
    std::uint64_t changes = spaces ^ (spaces << 1 | after_space);
    after_space = spaces >> 63;
    while (changes != 0) {  // eight at a time, whether they exist or not: fewer branches to guess
      for (int step = 0; step < 8; ++step) {
        *edge = static_cast<std::uint32_t>(offset + std::countr_zero(changes | 1ULL << 63));
        edge += changes != 0 ? 1 : 0;
        changes &= changes - 1;
      }
    }
  };

  const std::size_t whole = text.size() / kBlock * kBlock;
  for (std::size_t at = 0; at < whole; at += kBlock) add_edges(text.data() + at, at);
  std::array<char, kBlock> last;
  last.fill(' ');
  std::ranges::copy(text.substr(whole), last.begin());
  add_edges(last.data(), whole);
  size_ = static_cast<std::size_t>(edge - edges_.data()) / 2;
}

void Tokens::split_in_chunks(std::string_view text, const std::function<void()>& on_chunk) {
  std::string copy;
  while (!text.empty()) {
    const std::string_view chunk = take_chunk(text);
    const bool marked = chunk.find(kByteOrderMark) != std::string_view::npos;
    if (marked) drop_marks(copy.assign(chunk));
    split(marked ? copy : chunk);
    on_chunk();
  }
}

}  // namespace divgroup
