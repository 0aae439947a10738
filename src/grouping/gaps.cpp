#include "grouping/gaps.hpp"

#include "data/group_sizes.hpp"
#include "divgroup/grouping.hpp"

namespace divgroup {

std::vector<std::uint32_t> gaps_of(std::span<const std::uint32_t> group_of, std::size_t groups) {
  const std::vector<std::uint32_t> sizes = sizes_of(group_of, groups);
  std::vector<std::uint32_t> gaps;
  for (std::uint32_t group = 0; group < groups; ++group) {
    if (sizes[group] == 0) gaps.push_back(group);
  }
  return gaps;
}

WithoutGaps::WithoutGaps(std::span<const std::uint32_t> gaps, std::size_t groups) {
  check_group_ids(gaps, gaps.size(), groups);
  const std::vector<std::uint32_t> is_gap = sizes_of(gaps, groups);
  closed_of_.assign(groups, kNoGroup);
  for (std::uint32_t group = 0; group < groups; ++group) {
    if (is_gap[group] != 0) continue;
    closed_of_[group] = static_cast<std::uint32_t>(id_of_.size());
    id_of_.push_back(group);
  }
}

std::vector<std::uint32_t> WithoutGaps::close(std::span<const std::uint32_t> group_of) const {
  check_group_ids(group_of, group_of.size(), closed_of_.size());
  std::vector<std::uint32_t> closed(group_of.begin(), group_of.end());
  for (std::uint32_t& group : closed) group = group == kNoGroup ? kNoGroup : closed_of_[group];
  return closed;
}

std::vector<std::uint32_t> WithoutGaps::reopen(std::vector<std::uint32_t> closed) const {
  for (std::uint32_t& group : closed) group = id_of_[group];
  return closed;
}

}  // namespace divgroup
