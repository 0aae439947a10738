#include "divgroup/values.hpp"

#include <gmock/gmock.h>

#include <array>

#include "divgroup/encode.hpp"
#include "divgroup/group.hpp"
#include "divgroup/select.hpp"
#include "divgroup/show.hpp"
#include "divgroup/vocabulary.hpp"
#include "tests/support/words.hpp"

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

TEST(Values, WhatATemporaryObjectGivesOutlivesIt) {
  const auto grouping = [] { return Grouping(word_list({"a", "b", "c"}), {1, 0, 1}); };
  GroupOptions options = {.initial = grouping().group_of()};
  EXPECT_THAT(options.initial, ElementsAre(1, 0, 1));
  options = {.pinned = Members(grouping()).of(1), .initial = grouping().group_of().last(2)};
  EXPECT_THAT(options.pinned, ElementsAre(0, 2));
  EXPECT_THAT(options.initial, ElementsAre(0, 1));
  options = {.pinned = grouping().groups_of(1),
             .initial = Encoder(grouping()).grouping().group_of()};
  EXPECT_THAT(options.pinned, ElementsAre(0));
  EXPECT_THAT(options.initial, ElementsAre(1, 0, 1));
  const DistanceOptions sized = {.sizes = Members(grouping()).sizes().subspan(1).first(1)};
  EXPECT_THAT(sized.sizes, ElementsAre(2));
  const auto& words = grouping().words();
  const auto word = grouping().words()[1];
  EXPECT_EQ(words[1], word);

  const auto counted = [] { return Vocabulary(word_list({"a", "b"}), {4, 2}, {{0, 1, 2}}); };
  const GroupInput input = {counted().counts()};
  const auto pairs = counted().neighbours();
  EXPECT_THAT(input.counts, ElementsAre(4, 2));
  EXPECT_THAT(pairs, ElementsAre(NeighbourPair{0, 1, 2}));

  const auto totals = CountTable::dense(input.counts, 1).totals();
  const auto weights = CountTable::dense(input.counts, 1).weights();
  const auto row = CountTable::dense(input.counts, 1).row(1);
  EXPECT_THAT(totals, ElementsAre(6));
  EXPECT_THAT(weights, ElementsAre(1));
  EXPECT_THAT(row, ElementsAre(CountTable::Entry{0, 2}));

  const std::array<float, 2> point = {0, 2};
  const auto lengths = Selector(Vectors(point, 2)).table().vectors.lengths();
  const auto direction = Vectors(point, 2).direction(0);
  EXPECT_THAT(lengths, ElementsAre(2));
  EXPECT_THAT(direction, ElementsAre(0, 1 << Vectors::kFractionBits));
}

TEST(Values, ViewsAllThatASpanDoes) {
  std::vector<std::uint32_t> named = {1, 2};
  const std::uint32_t plain[] = {3};
  // NOLINTNEXTLINE(bugprone-dangling-handle): it views the named vector.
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
