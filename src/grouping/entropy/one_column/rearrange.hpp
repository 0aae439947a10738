#pragma once

#include <cstdint>

#include "grouping/entropy/assignment.hpp"

namespace divgroup {

/// Takes a bundle of words out of every group, and gives the heaviest bundle to the lightest rest,
/// the next to the next, and so on. No other way to hand them back has more entropy, so this loses
/// none, and it empties no group. `turn` chooses the bundles. Words of count 0 stay.
///
/// It is a step of the block rearrangement algorithm. A scan sends all words to the few best
/// partners; where counts differ those are used up at once, while this mends every group.
void rearrange(const Counts& counts, std::uint64_t turn, Assignment& assignment);

}  // namespace divgroup
