#pragma once

#include <cstddef>

#include "grouping/entropy/assignment.hpp"

// The steps that turn an assignment into a grouping: every word in a group, and no group empty.
namespace divgroup {

/// Algorithm 5: the unassigned words that occur go to the group of least partial entropy.
void place_leftover_words(const Counts& counts, Assignment& assignment);

/// Gives each group without tokens the heaviest word that shares its group's tokens with another,
/// for as long as there is one. Each such move gains.
void load_empty_groups(const Counts& counts, Assignment& assignment);

/// Words of count 0 change no load. They fill the groups that are still empty; the unassigned ones
/// are then dealt round the groups, lightest first, sparing the `heavy_groups` heaviest.
void deal_unseen_words(const Counts& counts, std::size_t heavy_groups, Assignment& assignment);

}  // namespace divgroup
