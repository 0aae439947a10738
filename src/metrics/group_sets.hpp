#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "divgroup/grouping.hpp"

namespace divgroup {

/// What encoding leaves of each word: its set of groups, whatever their order, as a number.
struct GroupSets {
  explicit GroupSets(const Grouping& grouping);

  /// Ends with one more entry, which is `size`, for all the words that the grouping lacks.
  std::vector<std::uint32_t> set_of;
  std::size_t size = 0;
};

}  // namespace divgroup
