#include "support/sort_by_key.hpp"

#include <gtest/gtest.h>

#include <utility>

#include "support/random.hpp"

namespace divgroup {
namespace {

TEST(SortByKey, IsAStableSortWhereverTheKeysLie) {
  using Entry = std::pair<std::uint64_t, std::size_t>;
  Random random(1);
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<Entry> entries(random.below(300));
    const std::uint64_t range = std::uint64_t{1} << random.below(64);
    for (std::size_t at = 0; at < entries.size(); ++at)
      entries[at] = {trial % 3 == 0 && at == 7 ? UINT64_MAX : random.below(range), at};
    const auto sorted = sorted_by_key<Entry>(entries, [](const Entry& one) { return one.first; });
    std::ranges::sort(entries);
    EXPECT_EQ(sorted, entries);
  }
}

}  // namespace
}  // namespace divgroup
