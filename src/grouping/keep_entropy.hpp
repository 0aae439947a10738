#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace divgroup {

/// Throws OptionError unless the share is from 0 to 1, and stands in place of a number of groups.
void check_keep_entropy(double share, bool has_groups);

/// The fewest groups whose bound, with these pins, is `share` of the words' own entropy or more.
std::size_t groups_to_keep(double share, std::span<const std::uint64_t> counts,
                           std::span<const std::uint32_t> pinned = {}, std::size_t per_word = 1);

/// The share of the tokens whose word has each of its groups to itself, given the groups' sizes.
double share_alone(std::span<const std::uint64_t> counts, std::span<const std::uint32_t> group_of,
                   std::span<const std::uint32_t> sizes);

}  // namespace divgroup
