#pragma once

#include <cstddef>
#include <cstdint>
#include <random>

namespace divgroup {

/// Random numbers that are the same everywhere. The standard fixes what std::mt19937_64 gives, but
/// not what its distributions and std::shuffle make of it, so those are defined here.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// Uniform over 0..bound-1. Draws from the incomplete last cycle of residues are rejected.
  std::uint64_t below(std::uint64_t bound) {
    const std::uint64_t rejected = (0 - bound) % bound;
    std::uint64_t value = engine_();
    while (value < rejected) value = engine_();
    return value % bound;
  }

  /// Uniform over (0, 1], in steps of 2^-53.
  double uniform() { return static_cast<double>((engine_() >> 11) + 1) * 0x1p-53; }

  /// Fisher-Yates, from the back.
  template <class Range>
  void shuffle(Range& items) {
    for (std::size_t left = items.size(); left > 1; --left) {
      std::swap(items[left - 1], items[below(left)]);
    }
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace divgroup
