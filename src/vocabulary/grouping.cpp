#include "divgroup/grouping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "divgroup/error.hpp"

namespace divgroup {

Grouping::Grouping(WordList words, std::vector<std::uint32_t> group_of)
    : words_(std::move(words)), group_of_(std::move(group_of)) {
  if (words_.size() != group_of_.size()) {
    throw InputError(
        fmt::format("Grouping: {} words but {} group ids", words_.size(), group_of_.size()));
  }
  std::vector<char> used(size() + 1);
  for (const std::uint32_t group : group_of_) {
    used[std::min<std::size_t>(group, size())] = 1;
    groups_ = std::max(groups_, std::size_t{group} + 1);
  }
  const auto first_empty = static_cast<std::size_t>(std::ranges::find(used, 0) - used.begin());
  if (first_empty < groups_) {
    throw InputError(fmt::format(
        "group {} has no word, but ids run up to {}; number the groups from 0 without gaps",
        first_empty, groups_ - 1));
  }
}

std::vector<std::uint32_t> Grouping::groups_for(const WordList& words) const {
  std::vector<std::uint32_t> found = words_.find_all(words);
  for (std::uint32_t& entry : found) entry = entry == kNoWord ? kNoGroup : group_of_[entry];
  return found;
}

}  // namespace divgroup
