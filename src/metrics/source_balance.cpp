#include "metrics/source_balance.hpp"

#include <algorithm>
#include <utility>

#include "data/total_count.hpp"
#include "grouping/entropy/measure.hpp"
#include "support/sort_by_count.hpp"

namespace divgroup {

// The work follows the source's words, not the grouping's, as there may be thousands of shards.
SourceBalance balance_of_source(std::string name, const Grouping& grouping,
                                std::span<const std::uint32_t> words,
                                std::span<const std::uint64_t> counts) {
  SourceBalance source = {.name = std::move(name), .tokens = total_count(counts)};
  std::vector<std::uint64_t> placed;  // a known word's count, once for each of its groups
  std::vector<std::uint64_t> loads(grouping.groups());
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (words[at] >= grouping.size()) {
      source.unknown_tokens += counts[at];
      continue;
    }
    for (const std::uint32_t group : grouping.groups_of(words[at])) {
      placed.push_back(counts[at]);
      loads[group] += counts[at];
    }
  }
  const std::uint64_t total = total_count(placed);
  if (total == 0) return source;
  source.entropy_bits = entropy_of_loads(loads, total);
  source.bound_bits =
      entropy_bound(placed, indices_by_falling_count(placed), loads.size(), total).bits;
  const double mean = static_cast<double>(total) / static_cast<double>(loads.size());
  source.busiest = static_cast<double>(std::ranges::max(loads)) / mean;
  source.busiest_floor = std::max(1.0, static_cast<double>(std::ranges::max(placed)) / mean);
  return source;
}

}  // namespace divgroup
