#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "support/random.hpp"

namespace divgroup {

/// Words that may trade groups, no two of them in one group.
using Layer = std::vector<std::uint32_t>;

/// Time per word grows with the layer, and the gain only with its logarithm.
inline constexpr std::size_t kLargestLayer = 8192;

/// Deals bands of words into layers at random.
class LayerDealer {
 public:
  LayerDealer(std::size_t groups, std::uint64_t seed) : random_(seed), depth_(groups) {}

  /// Trades within one of the layers leave the others' words where they are.
  std::vector<Layer> deal(std::span<const std::uint32_t> band,
                          std::span<const std::uint32_t> group_of);

 private:
  Random random_;
  std::vector<std::uint32_t> depth_;  // for each group, how many of its words are dealt
};

}  // namespace divgroup
