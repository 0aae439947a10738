#include "divgroup/distance.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "tests/support/generators.hpp"
#include "tests/support/refusal.hpp"

namespace divgroup::test {
namespace {

using testing::ElementsAre;

/// East, a zero row, north, west, north-east, and east again.
Vectors compass() { return {std::vector<float>{1, 0, 0, 0, 0, 2, -3, 0, 1, 1, 5, 0}, 2}; }

double cosine(std::span<const float> a, std::span<const float> b) {
  double ab = 0;
  double aa = 0;
  double bb = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    ab += double{a[i]} * b[i];
    aa += double{a[i]} * a[i];
    bb += double{b[i]} * b[i];
  }
  return ab / std::sqrt(aa * bb);
}

TEST(FarthestFirst, EveryPickIsTheFarthestInDoublePrecision) {
  constexpr std::size_t kRows = 257;
  constexpr std::size_t kDimensions = 100;
  Random random(1);
  for (const VectorShape shape : kVectorShapes) {
    const std::vector<float> matrix = random_matrix(random, kRows, kDimensions, shape);
    const auto row = [&](std::size_t i) {
      return std::span(matrix).subspan(i * kDimensions, kDimensions);
    };
    const Vectors vectors(matrix, kDimensions);
    std::vector<std::uint32_t> order = farthest_first(vectors);
    ASSERT_EQ(std::set(order.begin(), order.end()).size(), kRows);
    std::erase_if(order, [&](std::uint32_t i) { return vectors.is_missing(i); });

    std::vector<double> nearest(order.size(), -2);  // by place in the order
    for (std::size_t step = 0; step < order.size(); ++step) {
      ASSERT_LE(nearest[step], std::ranges::min(std::span(nearest).subspan(step)) + 2e-8);
      for (std::size_t later = step + 1; later < order.size(); ++later) {
        nearest[later] = std::max(nearest[later], cosine(row(order[step]), row(order[later])));
      }
    }
  }
}

TEST(FarthestFirst, PutsDuplicatesLateAndZeroRowsLast) {
  EXPECT_THAT(farthest_first(compass(), {.first = 0}), ElementsAre(0, 3, 2, 4, 5, 1));
  EXPECT_THAT(farthest_first(compass(), {.first = 2}), ElementsAre(2, 0, 3, 4, 5, 1));  // a tie
  EXPECT_THAT(farthest_first({std::vector<float>(6), 2}), ElementsAre(0, 1, 2));
  EXPECT_THAT(farthest_first(Vectors(3)), ElementsAre());
}

TEST(FarthestFirst, ALimitGivesTheStartOfTheFullOrder) {
  const std::vector<std::uint32_t> full = farthest_first(compass(), {.seed = 4});
  for (std::size_t limit = 0; limit < 8; ++limit) {
    EXPECT_THAT(farthest_first(compass(), {.limit = limit, .seed = 4}),
                testing::ElementsAreArray(full.data(), std::min(limit, full.size())));
  }
}

TEST(FarthestFirst, SeedsReachEveryRowWithAVectorAndNoOther) {
  std::set<std::uint32_t> firsts;
  for (std::uint64_t seed = 0; seed < 60; ++seed)
    firsts.insert(farthest_first(compass(), {.seed = seed})[0]);
  EXPECT_THAT(firsts, ElementsAre(0, 2, 3, 4, 5));
}

TEST(FarthestFirst, RefusesAFirstRowWithoutAVector) {
  EXPECT_REFUSED(farthest_first(compass(), {.first = 1}), "its vector is zero");
  EXPECT_REFUSED(farthest_first(compass(), {.first = 6}), "only 6 rows");
}

TEST(FarthestFirst, ReportsRisingProgressAndStopsWhenTold) {
  Random random(2);
  const RowSet set(random, 500, 8, VectorShape::kSpread);
  std::uint64_t done = 0;
  const auto until_half = [&](const Progress& progress) {
    EXPECT_GE(progress.done, done);
    done = progress.done;
    return progress.done < progress.total / 2;
  };
  EXPECT_THROW(farthest_first(set.vectors, {}, {.threads = 1, .on_progress = until_half}),
               Cancelled);
  EXPECT_GE(done, 500 * 500 / 4);
}

TEST(GroupByDistance, CutsTheOrderIntoRuns) {
  const std::vector<std::uint32_t> order = farthest_first(compass(), {.seed = 7});
  const auto along_order = [&](const DistanceOptions& options) {
    const std::vector<std::uint32_t> group_of = group_by_distance(compass(), options);
    std::vector<std::uint32_t> groups(order.size());
    std::ranges::transform(order, groups.begin(), [&](std::uint32_t row) { return group_of[row]; });
    return groups;
  };
  using Sizes = std::vector<std::uint32_t>;
  EXPECT_THAT(along_order({.groups = 4, .seed = 7}), ElementsAre(0, 0, 1, 1, 2, 3));
  EXPECT_THAT(along_order({.sizes = Sizes{1, 4, 1}, .seed = 7}), ElementsAre(0, 1, 1, 1, 1, 2));
  EXPECT_REFUSED(along_order({.sizes = Sizes{1, 4}}), "add up to 5, not to the 6 words");
  EXPECT_REFUSED(along_order({.sizes = Sizes{6, 0}}), "at least 1");
  EXPECT_REFUSED(along_order({.groups = 7}), "6 words into 7 groups");
}

}  // namespace
}  // namespace divgroup::test
