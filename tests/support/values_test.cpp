#include "divgroup/values.hpp"

#include <gmock/gmock.h>

#include <array>

#include "divgroup/group.hpp"

// Under AddressSanitizer a dangling span stops these tests.
namespace divgroup::test {
namespace {

using testing::ElementsAre;

static_assert(GroupOptions{.groups = 4}.pinned.empty(), "options can still be constants");

TEST(Values, KeepsATemporaryThroughCopiesAndMoves) {
  GroupOptions copy;
  {
    GroupOptions options = {.pinned = std::array<std::uint32_t, 2>{7, 8}};
    options.initial = std::vector<std::uint32_t>{1, 2, 3};
    const GroupOptions moved = std::move(options);
    copy = moved;
  }
  EXPECT_THAT(copy.pinned, ElementsAre(7, 8));
  EXPECT_THAT(copy.initial, ElementsAre(1, 2, 3));
  copy.initial = copy.initial.last(2);
  EXPECT_THAT(GroupOptions(copy).initial, ElementsAre(2, 3));
  copy.initial = {{4, 5}};
  EXPECT_THAT(copy.initial, ElementsAre(4, 5));
  copy.initial = {};
  EXPECT_TRUE(GroupOptions(copy).initial.empty());
}

TEST(Values, ViewsAllThatASpanDoes) {
  std::vector<std::uint32_t> named = {1, 2};
  const std::uint32_t plain[] = {3};
  const std::span<const std::uint32_t> view = Values<std::uint32_t>(named);
  EXPECT_EQ(view.data(), named.data());
  for (const Values<std::uint32_t>& values :
       {Values<std::uint32_t>(std::span(named)), {named.data(), 2}, {named.begin(), named.end()}}) {
    EXPECT_EQ(values.data(), named.data());
    EXPECT_EQ(values.size(), 2U);
  }
  EXPECT_EQ(EntropyOptions{.initial = plain}.initial.data(), plain);
}

}  // namespace
}  // namespace divgroup::test
