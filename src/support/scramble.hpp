#pragma once

#include <cstdint>

namespace divgroup {

/// Scrambles the bits of a number, as SplitMix64 does.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 29) * 0x94d049bb133111eb;
  return bits ^ bits >> 32;
}

}  // namespace divgroup
