#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace divgroup {

/// Each group's load. Throws InputError unless every word has an id below `groups`, or kNoGroup.
std::vector<std::uint64_t> loads_of(std::span<const std::uint64_t> counts,
                                    std::span<const std::uint32_t> group_of, std::size_t groups);

/// The same bits for the same loads in any order, so a grouping that meets the bound equals it.
double entropy_of_loads(std::span<const std::uint64_t> loads, std::uint64_t total);

struct EntropyBound {
  double bits = 0;
  std::size_t heavy_words = 0;  ///< How many of the heaviest words get a group alone.
};

/// While the heaviest word left outweighs an even share of the tokens left, it gets a group alone;
/// the rest are spread evenly, in whole tokens. Every grouping's loads majorise these.
EntropyBound entropy_bound(std::span<const std::uint64_t> counts,
                           std::span<const std::uint32_t> heaviest_first, std::size_t groups,
                           std::uint64_t total);

}  // namespace divgroup
