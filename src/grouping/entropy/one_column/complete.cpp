#include "grouping/entropy/one_column/complete.hpp"

#include <algorithm>

#include "backend/entropy_gain.hpp"
#include "data/group_sizes.hpp"
#include "support/sort_by_count.hpp"

namespace divgroup {

void place_leftover_words(const Counts& counts, Assignment& assignment) {
  const auto partial_entropy = [&](std::uint64_t load) {
    return load_change_gain(0, load, counts.total);
  };
  const auto least = static_cast<std::uint32_t>(
      std::ranges::min_element(assignment.loads, {}, partial_entropy) - assignment.loads.begin());
  for (std::uint32_t word = 0; word < counts.of_word.size(); ++word) {
    if (assignment.group_of[word] == kNoGroup && counts.of_word[word] > 0) {
      assignment.put(word, counts.of_word[word], least);
    }
  }
}

void load_empty_groups(const Counts& counts, Assignment& assignment) {
  const auto shares = [&](std::uint32_t word) {
    const std::uint64_t count = counts.of_word[word];
    return count > 0 && assignment.loads[assignment.group_of[word]] > count;
  };
  auto next = counts.heaviest_first.begin();
  for (std::uint32_t group = 0; group < assignment.loads.size(); ++group) {
    if (assignment.loads[group] > 0) continue;
    next = std::find_if(next, counts.heaviest_first.end(), shares);
    if (next == counts.heaviest_first.end()) return;
    assignment.put(*next, counts.of_word[*next], group);
  }
}

void deal_unseen_words(const Counts& counts, std::size_t heavy_groups, Assignment& assignment) {
  const auto occurs = [&](std::uint32_t word) { return counts.of_word[word] > 0; };
  std::vector<std::uint32_t> unseen(std::ranges::partition_point(counts.heaviest_first, occurs),
                                    counts.heaviest_first.end());
  if (unseen.empty()) return;
  std::vector<std::uint32_t>& group_of = assignment.group_of;
  std::ranges::stable_partition(unseen, [&](auto word) { return group_of[word] == kNoGroup; });

  std::vector<std::uint32_t> sizes = sizes_of(group_of, assignment.loads.size());
  // There are at least as many words as groups, so a spare word is always found.
  const auto is_spare = [&](auto word) {
    return group_of[word] == kNoGroup || sizes[group_of[word]] > 1;
  };
  auto next = unseen.begin();
  for (std::uint32_t group = 0; group < sizes.size(); ++group) {
    if (sizes[group] > 0) continue;
    next = std::find_if(next, unseen.end(), is_spare);
    if (group_of[*next] != kNoGroup) --sizes[group_of[*next]];
    group_of[*next] = group;
    ++sizes[group];
  }

  const std::vector<std::uint32_t> lightest_first = indices_by_rising_count(assignment.loads);
  std::size_t dealt = 0;
  for (const std::uint32_t word : unseen) {
    if (group_of[word] != kNoGroup) continue;
    group_of[word] = lightest_first[dealt++ % (lightest_first.size() - heavy_groups)];
  }
}

}  // namespace divgroup
