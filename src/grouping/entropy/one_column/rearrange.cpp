#include "grouping/entropy/one_column/rearrange.hpp"

#include <algorithm>
#include <vector>

#include "support/scramble.hpp"
#include "support/sort_by_count.hpp"

namespace divgroup {

void rearrange(const Counts& counts, std::uint64_t turn, Assignment& assignment) {
  const std::size_t groups = assignment.loads.size();
  const std::size_t words = counts.of_word.size();
  // Bundles are about half of a group, and in turn about one word.
  const std::uint64_t share =
      std::min<std::uint64_t>(1U << 31, turn % 2 == 0 ? UINT32_MAX : (groups << 32) / words);
  std::vector<std::uint32_t> taken(words);
  std::size_t size = 0;
  for (std::uint32_t word = 0; word < words; ++word) {
    taken[size] = word;
    size += scramble(turn << 32 | word) >> 32 < share && counts.of_word[word] > 0 ? 1 : 0;
  }
  taken.resize(size);

  std::vector<std::uint64_t> bundles(groups);
  for (const std::uint32_t word : taken) bundles[assignment.group_of[word]] += counts.of_word[word];
  for (std::size_t group = 0; group < groups; ++group) assignment.loads[group] -= bundles[group];
  const std::vector<std::uint32_t> from = indices_by_falling_count(bundles);
  const std::vector<std::uint32_t> to = indices_by_rising_count(assignment.loads);
  std::vector<std::uint32_t> new_group(groups);
  for (std::size_t rank = 0; rank < groups; ++rank) {
    new_group[from[rank]] = to[rank];
    assignment.loads[to[rank]] += bundles[from[rank]];
  }
  for (const std::uint32_t word : taken)
    assignment.group_of[word] = new_group[assignment.group_of[word]];
}

}  // namespace divgroup
