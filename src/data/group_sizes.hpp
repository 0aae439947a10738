#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// How many groups there are and how large. Each check throws an InputError that gives the numbers.
namespace divgroup {

/// There must be 1 to `words` groups.
void check_group_count(std::size_t words, std::size_t groups);

/// Throws InputError unless a word can have that many different groups.
void check_per_word(std::size_t per_word, std::size_t groups);

/// There must be an id for each word, below `groups` or kNoGroup.
void check_group_ids(std::span<const std::uint32_t> group_of, std::size_t words,
                     std::size_t groups);

/// The given `sizes` once checked or, with none, `groups` sizes as equal as possible, larger first.
std::vector<std::uint32_t> resolve_sizes(std::size_t words, std::size_t groups,
                                         std::span<const std::uint32_t> sizes);

/// One more than the highest id, or 0 if there is none.
std::size_t count_groups(std::span<const std::uint32_t> group_of);

/// The number of words in each group, given checked ids.
std::vector<std::uint32_t> sizes_of(std::span<const std::uint32_t> group_of, std::size_t groups);

/// Each word's group when `order` is cut into consecutive runs of these sizes.
std::vector<std::uint32_t> cut_into_groups(std::span<const std::uint32_t> order,
                                           std::span<const std::uint32_t> sizes);

}  // namespace divgroup
