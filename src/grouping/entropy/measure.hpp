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
/// With several groups a word, each count and the total are taken that many times. The first
/// `pins` words are alone whatever they weigh, and must leave groups for any others.
EntropyBound entropy_bound(std::span<const std::uint64_t> counts,
                           std::span<const std::uint32_t> heaviest_first, std::size_t groups,
                           std::uint64_t total, std::size_t per_word = 1, std::size_t pins = 0);

/// The entropy and its bound with `per_word` groups for each word in turn, over as many times the
/// tokens.
double entropy_of_sets(std::span<const std::uint64_t> counts,
                       std::span<const std::uint32_t> group_of, std::size_t groups,
                       std::size_t per_word);
double bound_of_sets(std::span<const std::uint64_t> counts, std::size_t groups,
                     std::size_t per_word);

/// Huge loads that are nearly even can round to more than even ones. Only that is made good, so a
/// wrong bound would show.
inline double bound_past_rounding(double bits, double bound_bits) {
  return bits > bound_bits && bits < bound_bits + 1e-13 ? bits : bound_bits;
}

/// Throws InputError unless it is 0 or more.
void check_tolerance(double tolerance);

}  // namespace divgroup
