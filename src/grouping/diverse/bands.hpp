#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "grouping/entropy/assignment.hpp"

namespace divgroup {

/// Cuts words, which come by falling count, into the bands within which they may trade groups. With
/// no slack a band is one count. Otherwise bands are as wide as they can be while shuffling the
/// words within each would cost most of `slack_bits`.
std::vector<std::span<std::uint32_t>> cut_into_bands(std::span<std::uint32_t> words,
                                                     std::span<const std::uint64_t> counts,
                                                     const Assignment& assignment,
                                                     std::uint64_t total, double slack_bits);

}  // namespace divgroup
