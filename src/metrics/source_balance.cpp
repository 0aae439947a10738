#include "metrics/source_balance.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "data/total_count.hpp"
#include "grouping/entropy/measure.hpp"
#include "support/sort_by_count.hpp"

namespace divgroup {

SourceMeter::SourceMeter(const Grouping& grouping)
    : grouping_(grouping), by_token_id_(are_token_ids(grouping.words())) {}

std::size_t SourceMeter::turn_of(std::uint32_t word) const {
  std::size_t id = word;
  if (by_token_id_) {
    const std::string_view numeral = grouping_.words()[word];
    std::from_chars(numeral.data(), numeral.data() + numeral.size(), id);
  }
  return id % grouping_.groups();
}

// The work follows the source's words, not the grouping's, as there may be thousands of shards.
SourceBalance SourceMeter::balance(std::string name, std::span<const std::uint32_t> words,
                                   std::span<const std::uint64_t> counts) const {
  SourceBalance source = {.name = std::move(name), .tokens = total_count(counts)};
  std::vector<std::uint64_t> placed;  // a known word's count, once for each of its groups
  std::vector<std::uint64_t> loads(grouping_.groups());
  std::vector<std::uint64_t> in_turn(loads.size());
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (words[at] >= grouping_.size()) {
      source.unknown_tokens += counts[at];
      continue;
    }
    std::size_t turn = turn_of(words[at]);
    for (const std::uint32_t group : grouping_.groups_of(words[at])) {
      placed.push_back(counts[at]);
      loads[group] += counts[at];
      in_turn[turn++ % in_turn.size()] += counts[at];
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
  source.round_robin_busiest = static_cast<double>(std::ranges::max(in_turn)) / mean;
  if (loads.size() <= kMostExperts) {
    source.loads = std::move(loads);
    source.round_robin_loads = std::move(in_turn);
  }
  return source;
}

}  // namespace divgroup
