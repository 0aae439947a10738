#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "support/random.hpp"

// Algorithms 1 and 2 of the paper. Drawn sizes are at least 1 and add up to `words`.
namespace divgroup {

/// Each word's group when a shuffled vocabulary is dealt into these sizes.
std::vector<std::uint32_t> deal_at_random(std::size_t words, std::span<const std::uint32_t> sizes,
                                          Random& random);

/// One word for each group, and a Poisson number more, whose fitted mean is words / groups - 1.
std::vector<std::uint32_t> poisson_sizes(std::size_t words, std::size_t groups, Random& random);

/// Rounded Gaussian draws with mean words / groups, raised to 1, then adjusted a word at a time.
std::vector<std::uint32_t> gaussian_sizes(std::size_t words, std::size_t groups, double deviation,
                                          Random& random);

double standard_deviation(std::span<const std::uint32_t> sizes);

}  // namespace divgroup
