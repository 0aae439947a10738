#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "divgroup/distance.hpp"
#include "tests/support/generators.hpp"
#include "tests/support/refusal.hpp"

namespace divgroup::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::IsEmpty;
using testing::IsNan;
using RowIds = std::vector<std::uint32_t>;

constexpr Metric kEuclidean = Metric::kEuclidean;

Vectors from_doubles(const std::vector<double>& values, std::size_t dimensions) {
  return Vectors({values.data(), NumberType::kFloat64, values.size() / dimensions, dimensions,
                  static_cast<std::ptrdiff_t>(dimensions)});
}

/// East, a zero row, north, west, east again, and another zero row.
Vectors winds() { return from_doubles({1, 0, 0, 0, 0, 2, -3, 0, 5, 0, 0, 0}, 2); }

double plain_distance(const double* a, const double* b, std::size_t dimensions, Metric metric) {
  double apart = 0;
  double ab = 0;
  double aa = 0;
  double bb = 0;
  for (std::size_t i = 0; i < dimensions; ++i) {
    apart += (a[i] - b[i]) * (a[i] - b[i]);
    ab += a[i] * b[i];
    aa += a[i] * a[i];
    bb += b[i] * b[i];
  }
  return metric == kEuclidean ? std::sqrt(apart) : 1 - ab / std::sqrt(aa * bb);
}

/// The greatest distance of a row from the mean.
double extent_of(const std::vector<double>& values, std::size_t dimensions) {
  const double share = static_cast<double>(dimensions) / static_cast<double>(values.size());
  std::vector<double> mean(dimensions);
  for (std::size_t i = 0; i < values.size(); ++i) mean[i % dimensions] += share * values[i];
  double extent = 0;
  for (std::size_t at = 0; at < values.size(); at += dimensions) {
    extent = std::max(extent, plain_distance(&values[at], mean.data(), dimensions, kEuclidean));
  }
  return extent;
}

TEST(Coresets, AgreeWithDoublePrecisionEvenFarFromTheOrigin) {
  constexpr std::size_t kRows = 120;
  constexpr std::size_t kWidth = 25;
  Random random(1);
  for (const Metric metric : kMetrics) {
    for (const VectorShape shape :
         {VectorShape::kSpread, VectorShape::kClustered, VectorShape::kNearlyTied,
          VectorShape::kTiny, VectorShape::kUneven}) {
      if (metric == kEuclidean && shape == VectorShape::kUneven) continue;  // it is refused
      SCOPED_TRACE(static_cast<int>(shape));
      const std::vector<float> matrix = random_matrix(random, kRows, kWidth, shape);
      std::vector<double> values(matrix.begin(), matrix.end());
      const double extent = extent_of(values, kWidth);
      for (double& value : values)
        value += metric == kEuclidean ? 100 * extent / std::sqrt(kWidth) : 0;
      const double slack = metric == kEuclidean ? 1e-6 * extent : 2e-8;
      const auto apart = [&](std::size_t a, std::size_t b) {
        return plain_distance(&values[a * kWidth], &values[b * kWidth], kWidth, metric);
      };

      const Coreset found = coreset(from_doubles(values, kWidth), {.limit = 60, .metric = metric});
      ASSERT_EQ(found.picks.size(), 60);
      EXPECT_TRUE(std::ranges::is_sorted(found.distances, std::greater()));
      std::vector<double> nearest(kRows, INFINITY);
      for (std::size_t step = 0; step < 60; ++step) {
        const std::uint32_t pick = found.picks[step];
        ASSERT_GE(nearest[pick], std::ranges::max(nearest) - slack);
        ASSERT_THAT(found.distances[step], DoubleNear(nearest[pick], slack));
        for (std::size_t row = 0; row < kRows; ++row)
          nearest[row] = std::min(nearest[row], apart(row, pick));
      }
      for (std::size_t row = 0; row < kRows; ++row) {
        ASSERT_NE(std::ranges::find(found.picks, found.nearest[row]), found.picks.end());
        ASSERT_NEAR(apart(row, found.nearest[row]), nearest[row], slack);
      }
    }
  }
}

TEST(Coresets, StartingFromTheFirstPicksGivesTheRest) {
  Random random(2);
  for (const Metric metric : kMetrics) {
    for (const VectorShape shape : kOrderShapes) {
      if (metric == kEuclidean && shape == VectorShape::kUneven) continue;  // it is refused
      const Vectors vectors(random_matrix(random, 90, 4, shape), 4);
      const Coreset whole = coreset(vectors, {.metric = metric});
      for (const std::ptrdiff_t done : {1, 30, 88, 90}) {
        const RowIds start(whole.picks.begin(), whole.picks.begin() + done);
        const Coreset rest = coreset(vectors, {.metric = metric, .start = start});
        EXPECT_EQ(rest.picks, RowIds(whole.picks.begin() + done, whole.picks.end()));
        EXPECT_TRUE(std::ranges::equal(
            rest.distances, std::span(whole.distances).subspan(done),
            [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }));
        EXPECT_EQ(rest.nearest, whole.nearest);
      }
    }
  }
}

TEST(Coresets, StopAtTheFirstRowWithinTheRadius) {
  Random random(3);
  const Vectors vectors(random_matrix(random, 100, 5, VectorShape::kSpread), 5);
  for (const Metric metric : kMetrics) {
    const Coreset whole = coreset(vectors, {.metric = metric});
    const auto within = [&](double radius) {
      return farthest_first(vectors, {.metric = metric, .radius = radius});
    };
    EXPECT_THAT(within(whole.distances[40]), ElementsAreArray(whole.picks.data(), 40));
    EXPECT_THAT(within(std::nextafter(whole.distances[40], 0)),
                ElementsAreArray(whole.picks.data(), 41));
    EXPECT_THAT(within(INFINITY), ElementsAre(whole.picks[0]));
    EXPECT_EQ(within(0), whole.picks);
  }
}

TEST(Coresets, UnderCosineRowsWithoutAVectorComeLastAndAreNotCovered) {
  const Coreset all = coreset(winds(), {.first = 0});
  EXPECT_THAT(all.picks, ElementsAre(0, 3, 2, 4, 1, 5));
  EXPECT_THAT(all.distances, ElementsAre(INFINITY, 2, 1, 0, IsNan(), IsNan()));
  EXPECT_THAT(all.nearest, ElementsAre(0, kNoWord, 2, 3, 4, kNoWord));

  const Coreset covering = coreset(winds(), {.first = 0, .radius = 0});
  EXPECT_THAT(covering.picks, ElementsAre(0, 3, 2));
  EXPECT_THAT(covering.nearest, ElementsAre(0, kNoWord, 2, 3, 0, kNoWord));
  EXPECT_THAT(coreset(winds(), {.start = RowIds{1, 0, 0}}).picks, ElementsAre(3, 2, 4, 5));
}

TEST(Coresets, UnderTheEuclideanMetricAZeroRowIsAPoint) {
  const Coreset found = coreset(winds(), {.first = 1, .metric = kEuclidean});
  EXPECT_THAT(found.picks, ElementsAre(1, 4, 3, 2, 0, 5));
  EXPECT_THAT(found.distances, ElementsAre(INFINITY, 5, 3, 2, 1, 0));
  const Coreset zeros = coreset(from_doubles({0, 0, 0}, 1), {.first = 1, .metric = kEuclidean});
  EXPECT_THAT(zeros.picks, ElementsAre(1, 0, 2));
  EXPECT_THAT(zeros.distances, ElementsAre(INFINITY, 0, 0));
}

TEST(Coresets, AStartAloneAssignsEachRowToTheEarliestOfItsNearest) {
  const Coreset found = coreset(winds(), {.limit = 0, .start = RowIds{3, 0}});
  EXPECT_THAT(found.picks, IsEmpty());
  EXPECT_THAT(found.nearest, ElementsAre(0, kNoWord, 3, 3, 0, kNoWord));
  EXPECT_THAT(coreset(winds(), {.assign = false}).nearest, IsEmpty());
}

TEST(Coresets, TiesOnAGridOfWholeNumbersGoToTheLowestRow) {
  constexpr int kSide = 13;
  std::vector<double> values;
  for (int x = 0; x < kSide; ++x) {
    for (int y = 0; y < kSide; ++y) values.insert(values.end(), {1000.0 + x, y - 77.0});
  }
  const Coreset found = coreset(from_doubles(values, 2), {.first = 5, .metric = kEuclidean});
  ASSERT_EQ(found.picks.size(), kSide * kSide);
  std::vector<double> nearest(found.picks.size(), INFINITY);
  for (std::size_t step = 1; step < nearest.size(); ++step) {
    const double* last = &values[2 * found.picks[step - 1]];
    for (std::size_t row = 0; row < nearest.size(); ++row) {
      nearest[row] = std::min(nearest[row], plain_distance(&values[2 * row], last, 2, kEuclidean));
    }
    const auto farthest = std::ranges::max_element(nearest);
    ASSERT_EQ(found.picks[step], farthest - nearest.begin());
    ASSERT_EQ(found.distances[step], *farthest);
  }
}

TEST(Coresets, DistancesScaleWithTinyAndHugeRows) {
  for (const int exponent : {-1060, -997, 997, 1020}) {
    const double unit = std::ldexp(1, exponent);
    const Coreset found = coreset(from_doubles({0, 0, 3 * unit, 4 * unit, 0, unit}, 2),
                                  {.first = 0, .metric = kEuclidean});
    EXPECT_THAT(found.distances, ElementsAre(INFINITY, 5 * unit, unit)) << exponent;
  }
  EXPECT_THAT(
      coreset(from_doubles({1e-300, 1e300, 0}, 1), {.first = 0, .metric = kEuclidean}).distances,
      ElementsAre(INFINITY, DoubleNear(1e300, 1e292), 0));
  EXPECT_REFUSED(coreset(from_doubles({1, 1, 1.7e308, 1.7e308}, 2), {.metric = kEuclidean}),
                 "row 1 (counting from 0) is too long");
}

TEST(Coresets, AreTheSameHoweverTheRowsWereAppended) {
  Random random(4);
  for (int trial = 0; trial < 20; ++trial) {
    std::vector<double> values(180);
    for (double& value : values) value = 6e6 + 1e3 * random.uniform();
    if (trial % 2 == 1) values[random.below(values.size())] = 5e6;  // this ends the centring
    Vectors pieces(3);
    while (pieces.size() < 60) {
      const std::size_t rows = std::min<std::size_t>(random.below(9), 60 - pieces.size());
      pieces.append({&values[3 * pieces.size()], NumberType::kFloat64, rows, 3, 3});
    }
    const Vectors whole = from_doubles(values, 3);
    EXPECT_EQ(pieces.detail().directions.empty(), trial % 2 == 1);
    EXPECT_EQ(pieces.detail().directions, whole.detail().directions);
    EXPECT_EQ(coreset(pieces, {.metric = kEuclidean}).distances,
              coreset(whole, {.metric = kEuclidean}, {.device = Device::kReference}).distances);
  }
}

TEST(Coresets, OfNoRowsAreEmpty) {
  for (const Metric metric : kMetrics) {
    const Coreset found = coreset(Vectors(3), {.metric = metric, .radius = 1});
    EXPECT_THAT(found.picks, IsEmpty());
    EXPECT_THAT(found.distances, IsEmpty());
    EXPECT_THAT(found.nearest, IsEmpty());
  }
}

TEST(Coresets, RefuseABadStartOrRadius) {
  EXPECT_REFUSED(coreset(winds(), {.start = RowIds{}}), "start is empty");
  EXPECT_REFUSED(coreset(winds(), {.start = RowIds{0, 6}}), "row 6, but there are only 6");
  EXPECT_REFUSED(coreset(winds(), {.start = RowIds{1, 5}}), "every vector of start is zero");
  EXPECT_REFUSED(coreset(winds(), {.first = 0, .start = RowIds{2}}), "not both");
  EXPECT_REFUSED(coreset(winds(), {.radius = -1}), "must be 0 or more");
  EXPECT_REFUSED(coreset(winds(), {.radius = NAN}), "must be 0 or more");
}

}  // namespace
}  // namespace divgroup::test
