#include "grouping/entropy/measure.hpp"

#include <fmt/format.h>

#include "data/group_sizes.hpp"
#include "data/total_count.hpp"
#include "divgroup/entropy.hpp"
#include "divgroup/error.hpp"
#include "grouping/entropy/entropy_sum.hpp"
#include "support/options.hpp"
#include "support/sort_by_count.hpp"

namespace divgroup {

std::vector<std::uint64_t> loads_of(std::span<const std::uint64_t> counts,
                                    std::span<const std::uint32_t> group_of, std::size_t groups) {
  check_group_ids(group_of, counts.size(), groups);
  std::vector<std::uint64_t> loads(groups);
  for (std::size_t word = 0; word < counts.size(); ++word) {
    if (group_of[word] != kNoGroup) loads[group_of[word]] += counts[word];
  }
  return loads;
}

double entropy_of_loads(std::span<const std::uint64_t> loads, std::uint64_t total) {
  EntropySum sum(total);
  for (const std::uint64_t load : loads) sum.add(load);
  return sum.bits();
}

EntropyBound entropy_bound(std::span<const std::uint64_t> counts,
                           std::span<const std::uint32_t> heaviest_first, std::size_t groups,
                           std::uint64_t total, std::size_t per_word, std::size_t pins) {
  EntropySum sum(total * per_word);
  std::uint64_t tokens_left = total * per_word;
  std::size_t groups_left = groups;
  for (const std::uint32_t word : heaviest_first) {
    // The last word's groups always end the loop.
    if (groups - groups_left >= pins * per_word && counts[word] <= tokens_left / groups_left) break;
    sum.add(counts[word], per_word);
    tokens_left -= counts[word] * per_word;
    groups_left -= per_word;
  }
  const std::size_t fuller = tokens_left % groups_left;
  sum.add(tokens_left / groups_left, groups_left - fuller);
  if (fuller != 0) sum.add(tokens_left / groups_left + 1, fuller);
  return {sum.bits(), groups - groups_left};
}

double entropy_of_sets(std::span<const std::uint64_t> counts,
                       std::span<const std::uint32_t> group_of, std::size_t groups,
                       std::size_t per_word) {
  std::vector<std::uint64_t> loads(groups);
  for (std::size_t word = 0; word < counts.size(); ++word) {
    for (const std::uint32_t group : group_of.subspan(word * per_word, per_word))
      loads[group] += counts[word];
  }
  return entropy_of_loads(loads, total_count(counts) * per_word);
}

double bound_of_sets(std::span<const std::uint64_t> counts, std::size_t groups,
                     std::size_t per_word) {
  return entropy_bound(counts, indices_by_falling_count(counts), groups, total_count(counts),
                       per_word)
      .bits;
}

void check_tolerance(double tolerance) {
  if (tolerance >= 0) return;
  throw InputError(
      fmt::format("{} is {}; it must be 0 or more", option::kTolerance.name(), tolerance));
}

double entropy_bits(std::span<const std::uint64_t> counts, std::span<const std::uint32_t> group_of,
                    std::size_t groups) {
  const std::uint64_t total = total_count(counts);
  return entropy_of_loads(loads_of(counts, group_of, groups), total);
}

double entropy_bound_bits(std::span<const std::uint64_t> counts, std::size_t groups) {
  check_group_count(counts.size(), groups);
  return bound_of_sets(counts, groups, 1);
}

}  // namespace divgroup
