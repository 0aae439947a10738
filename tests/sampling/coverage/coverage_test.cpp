#include "divgroup/coverage.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "divgroup/commands.hpp"
#include "divgroup/error.hpp"
#include "tests/support/generators.hpp"

namespace divgroup::test {
namespace {

double plain_distance(std::span<const float> a, std::span<const float> b, Metric metric) {
  const auto product = [](auto x, auto y) {
    return std::inner_product(x.begin(), x.end(), y.begin(), 0.0, std::plus<>(),
                              std::multiplies<double>());
  };
  if (metric == Metric::kCosine)
    return 1 - product(a, b) / std::sqrt(product(a, a) * product(b, b));
  return std::sqrt(std::max(0.0, product(a, a) + product(b, b) - 2 * product(a, b)));
}

TEST(Coverage, CurvesAreThoseOfThePlainLoopOverTheSample) {
  constexpr std::size_t kWidth = 7;
  Random random(1);
  for (const Metric metric : kMetrics) {
    const std::vector<float> matrix = random_matrix(random, 300, kWidth, VectorShape::kSpread);
    const auto row = [&](std::size_t at) { return std::span(matrix).subspan(at * kWidth, kWidth); };
    const std::vector<std::uint32_t> all = random_start(random, 300, 60);
    const Coverage found =
        measure_coverage(Vectors(matrix, kWidth), std::span(all).subspan(3),
                         {.metric = metric, .sample = 80, .start = std::span(all).first(5)});
    ASSERT_EQ(found.sample.size(), 80U);
    EXPECT_EQ(found.started, 5U);
    EXPECT_EQ(found.picks.front().row, all[5]);
    EXPECT_EQ(found.steps.front().picks, 1U);
    EXPECT_EQ(found.steps.back().picks, 60U);
    for (const Coverage::Step& step : found.steps) {
      Coverage::Distances expected;
      for (const Coverage::Dot& dot : found.sample) {
        double least = INFINITY;
        for (const std::uint32_t pick : std::span(all).first(step.picks)) {
          least = std::min(least, plain_distance(row(dot.row), row(pick), metric));
        }
        expected = {expected.mean + least / 80, std::max(expected.worst, least)};
      }
      EXPECT_NEAR(step.picked.mean, expected.mean, 1e-6);
      EXPECT_NEAR(step.picked.worst, expected.worst, 1e-6);
    }
  }
}

TEST(Coverage, EqualsTheReferenceOnEveryShapeAndThreadCount) {
  Random random(2);
  for (const VectorShape shape : kOrderShapes) {
    for (const Metric metric : kMetrics) {
      const RowSet set(random, 150, 1 + random.below(20), shape, metric);
      const std::vector<std::uint32_t> picks = random_start(random, 150, 150);
      const CoverageOptions options = {.metric = metric, .seed = 3, .sample = 100};
      const Coverage plain =
          measure_coverage(set.vectors, picks, options, {.device = Device::kReference});
      const Coverage fast = measure_coverage(set.vectors, picks, options, {.threads = 3});
      EXPECT_EQ(fast.steps, plain.steps);
      EXPECT_EQ(html_report(fast, ""), html_report(plain, ""));
      EXPECT_EQ(fast.steps.back(), (Coverage::Step{set.size(), {0, 0}, {0, 0}}));
    }
  }
}

TEST(Coverage, RandomRowsAreNotThoseThatAreMeasured) {
  // On a line, one random row in 100 leaves a mean distance of about 50.
  std::vector<float> line(40'000);
  std::iota(line.begin(), line.end(), 0.0F);
  std::vector<std::uint32_t> evenly;
  for (std::uint32_t row = 50; row < line.size(); row += 100) evenly.push_back(row);
  const Coverage found = measure_coverage(Vectors(line, 1), evenly, {.metric = Metric::kEuclidean});
  EXPECT_NEAR(found.steps.back().picked.mean, 25, 1.5);
  EXPECT_NEAR(found.steps.back().random.mean, 50, 8);
  EXPECT_NEAR(found.x_share, 1, 1e-6);
  EXPECT_EQ(found.y_share, 0);
}

TEST(Coverage, ThePictureShowsTheTwoWidestDirections) {
  // The corners of a box with half-sides of 1, 3 and 2, away from the origin.
  std::vector<float> box;
  for (const float x : {9.0F, 11.0F}) {
    for (const float y : {-3.0F, 3.0F}) {
      for (const float z : {3.0F, 7.0F}) box.insert(box.end(), {x, y, z});
    }
  }
  const std::vector<std::uint32_t> picks = {7, 0, 2};
  const Coverage found =
      measure_coverage(Vectors(box, 3), picks, {.metric = Metric::kEuclidean, .drawn = 2});
  EXPECT_NEAR(found.x_share, 9.0 / 14, 1e-4);
  EXPECT_NEAR(found.y_share, 4.0 / 14, 1e-4);
  for (const Coverage::Dot& dot : found.sample) EXPECT_NEAR(std::abs(dot.x / dot.y), 1.5, 0.01);
  EXPECT_EQ(found.picks, (std::vector{found.sample[7], found.sample[0]}));
  EXPECT_EQ(found.names, (std::vector<std::string>{"7", "0"}));
}

TEST(Coverage, RefusesWhatDoesNotFitTheVectors) {
  const Vectors vectors(std::vector<float>{1, 2}, 1);
  const std::vector<std::uint32_t> past = {2};
  const WordList words = WordList::numerals(1);
  EXPECT_THROW(measure_coverage(vectors, past), InputError);
  EXPECT_THROW(measure_coverage(vectors, {}, {.start = past}), InputError);
  EXPECT_THROW(measure_coverage(vectors, {}, {.words = &words}), InputError);
  EXPECT_THROW(measure_coverage(vectors, {}, {.sample = 0}), OptionError);
}

TEST(Coverage, CommandsMeasureItIfAskedAndOnlyOnTheHost) {
  const Vectors vectors(std::vector<float>{1, 0, 0, 1, 1, 1}, 2);
  commands::Inputs inputs;
  inputs.loaded.vectors = &vectors;
  EXPECT_FALSE(commands::order(inputs).coverage);
  const auto picked = commands::medoids(inputs, {.options = {.k = 1}, .coverage = true});
  const Coverage coverage = picked.coverage.value_or(Coverage());
  EXPECT_EQ(coverage.names, std::vector<std::string>{"2"});
  EXPECT_EQ(coverage.report.text(), picked.report.text());

  const DeviceMatrix matrix;
  inputs.loaded.on_gpu = &matrix;
  EXPECT_THROW(commands::order(inputs, {.coverage = true}), OptionError);
  EXPECT_THROW(commands::medoids(inputs, {.options = {.k = 1}, .coverage = true}), OptionError);
}

}  // namespace
}  // namespace divgroup::test
