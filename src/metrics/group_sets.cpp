#include "metrics/group_sets.hpp"

#include <algorithm>

#include "data/word_index.hpp"

namespace divgroup {

GroupSets::GroupSets(const Grouping& grouping) : size(grouping.groups()) {
  set_of.reserve(grouping.size() + 1);
  if (grouping.per_word() == 1) {
    set_of.assign(grouping.group_of().begin(), grouping.group_of().end());
  } else {
    WordList seen;
    WordIndex index;
    std::vector<std::uint32_t> set(grouping.per_word());
    for (std::size_t word = 0; word < grouping.size(); ++word) {
      std::ranges::copy(grouping.groups_of(word), set.begin());
      std::ranges::sort(set);
      const std::string_view bytes(reinterpret_cast<const char*>(set.data()),
                                   set.size() * sizeof(std::uint32_t));
      set_of.push_back(index.find_or_append(seen, bytes));
    }
    size = seen.size();
  }
  set_of.push_back(static_cast<std::uint32_t>(size));
}

}  // namespace divgroup
