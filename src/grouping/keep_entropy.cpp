#include "grouping/keep_entropy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "data/group_sizes.hpp"
#include "data/total_count.hpp"
#include "divgroup/error.hpp"
#include "grouping/entropy/measure.hpp"
#include "support/options.hpp"
#include "support/sort_by_count.hpp"

namespace divgroup {

void check_keep_entropy(double share, bool has_groups) {
  if (std::isnan(share) || share < 0 || share > 1) {
    throw OptionError(fmt::format("{} is {}; it must be a share from 0 to 1, such as 0.9",
                                  option::kKeepEntropy.name(), share));
  }
  if (has_groups) {
    throw OptionError(fmt::format("{} chooses the number of groups; give it or {}, not both",
                                  option::kKeepEntropy.name(), option::kGroups.name()));
  }
}

std::size_t groups_to_keep(double share, std::span<const std::uint64_t> counts,
                           std::span<const std::uint32_t> pinned, std::size_t per_word) {
  check_group_count(counts.size(), 1);
  const std::uint64_t total = total_count(counts);
  const double wanted = share * entropy_of_loads(counts, total);
  std::vector<char> is_pinned(counts.size());
  for (const std::uint32_t word : pinned) {
    if (word < counts.size()) is_pinned[word] = 1;  // group() refuses any other
  }
  std::vector<std::uint32_t> order = indices_by_falling_count(counts);
  const std::size_t others =
      std::ranges::stable_partition(order, [&](auto word) { return is_pinned[word]; }).size();
  const std::size_t pins = counts.size() - others;

  std::size_t least = (pins + (others > 0 ? 1 : 0)) * per_word;
  for (std::size_t enough = counts.size(); least < enough;) {
    const std::size_t middle = (least + enough) / 2;
    if (entropy_bound(counts, order, middle, total, per_word, pins).bits >= wanted) {
      enough = middle;
    } else {
      least = middle + 1;
    }
  }
  return least;
}

double share_alone(std::span<const std::uint64_t> counts, std::span<const std::uint32_t> group_of,
                   std::span<const std::uint32_t> sizes) {
  const std::size_t per_word = group_of.size() / counts.size();
  std::uint64_t alone = 0;
  for (std::size_t word = 0; word < counts.size(); ++word) {
    const auto is_own = [&](std::uint32_t group) { return sizes[group] == 1; };
    if (std::ranges::all_of(group_of.subspan(word * per_word, per_word), is_own))
      alone += counts[word];
  }
  return alone == 0 ? 0 : static_cast<double>(alone) / static_cast<double>(total_count(counts));
}

}  // namespace divgroup
