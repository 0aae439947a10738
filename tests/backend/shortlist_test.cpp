#include <gmock/gmock.h>

#include "backend/reference/reference_backend.hpp"
#include "divgroup/limits.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/waves.hpp"

namespace divgroup::test {
namespace {

TEST_P(EveryBackend, AShortlistHasEachBucketsBestWithTheLowestFirstAmongEquals) {
  // Words 0 to 9 point one way and the others the opposite, and so does the rest of each group.
  RandomWave wave({20}, 4);
  for (std::uint32_t at = 0; at < 20; ++at) {
    const std::int32_t value = at < 10 ? 1 << 30 : -(1 << 30);
    std::fill_n(&wave.words[4 * at], 4, value / 2);
    std::fill_n(&wave.sums[4 * at], 4, value);
    wave.entries[at] = {at, at, at, 1};
  }
  const std::vector<Listing> listings = wave.on(*backend());
  EXPECT_EQ(listings[0].own_product, -54 * 54);
  for (const Side side : {kVacancySide, kWordSide}) {
    std::vector<std::uint32_t> places;
    for (std::size_t bucket = 0; bucket < kShortlist; ++bucket) {
      places.push_back(place_in(listings[0].keys[side][bucket], bucket));
      EXPECT_EQ(product_in(listings[0].keys[side][bucket]), 54 * 54);
    }
    EXPECT_THAT(places, testing::ElementsAre(16, 17, 10, 11, 12, 13, 14, 15));
  }
}

TEST_P(EveryBackend, ShortlistsMatchTheReference) {
  const std::pair<std::vector<std::uint32_t>, std::size_t> shapes[] = {
      {{1}, 4}, {{19, 1, 7}, 12}, {{131, 35}, 20}, {{9}, 708}};
  for (const auto& [sizes, stride] : shapes) {
    for (const int levels : {1, 1000}) {
      const RandomWave wave(sizes, stride, levels);
      EXPECT_EQ(wave.on(*backend()), wave.on(*make_reference_backend())) << sizes[0];
    }
  }
}

TEST_P(EveryBackend, ShortlistsFollowTheSumsAsTheyChange) {
  using enum ShortlistTask::Kept;
  const auto tested = backend();
  RandomWave wave({11, 6}, 36);
  wave.on(*tested);
  std::vector<Replacement> changes;
  for (std::uint32_t at = 0; at < 12; ++at) {
    const Replacement change = {at % 5, wave.any_row(), wave.any_row()};
    const SumsView rows = wave.view();
    for (std::size_t i = 0; i < 36; ++i)
      wave.sums[change.group * 36 + i] += rows.row(change.coming)[i] - rows.row(change.leaving)[i];
    changes.push_back(change);
  }
  EXPECT_EQ(wave.on(*tested, kAllButReplaced, changes), wave.on(*make_reference_backend()));
  wave.random.shuffle(wave.sums);
  wave.random.shuffle(wave.stand_ins);
  EXPECT_EQ(wave.on(*tested, kWords), wave.on(*make_reference_backend()));
}

TEST_P(EveryBackend, ShortlistsOfRowsInPlaceAreThoseOfACopy) {
  const auto tested = backend();
  const std::vector<std::uint32_t> chosen = {9, 4, kNoWord, 0, 2, 11, 9, 5, 1};
  for (const auto& [first, second] : kShardTypes) {
    const TwoShards shards(first, second, 12, first == NumberType::kBfloat16 ? 3 : 21);
    const Vectors in_place = shards.in_place().select(chosen);
    const Vectors copy = shards.copy().select(chosen);
    ASSERT_TRUE(in_place.is_in_place());
    RandomWave wave({7, 2}, copy.stride());
    wave.vectors = &in_place;
    const std::vector<Listing> before = wave.on(*tested);
    const Replacement change = {3, 1, 5};
    const std::vector<std::int64_t> sums = wave.sums;
    for (std::size_t at = 0; at < copy.dimensions(); ++at)
      wave.sums[3 * wave.stride + at] += copy.direction(5)[at] - copy.direction(1)[at];
    const auto after = wave.on(*tested, ShortlistTask::Kept::kAllButReplaced, {&change, 1});
    wave.vectors = &copy;
    EXPECT_EQ(after, wave.on(*make_reference_backend()));
    wave.sums = sums;
    EXPECT_EQ(before, wave.on(*make_reference_backend()));
  }
}

TEST(Shortlist, TheWidestRowsProductsFitTheirKeys) {
  const double longest = code_length(limits::kDimensions) + std::sqrt(limits::kDimensions) / 2;
  EXPECT_LT(longest * longest, 1 << (31 - kPlaceBits));
  EXPECT_EQ(place_in(list_key(-5, kMostPlaces - 2), 6), kMostPlaces - 2);
  EXPECT_EQ(product_in(list_key(-5, kMostPlaces - 2)), -5);
}

}  // namespace
}  // namespace divgroup::test
