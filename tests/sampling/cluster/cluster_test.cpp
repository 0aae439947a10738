#include "sampling/cluster/cluster.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <optional>

#include "tests/support/backends.hpp"
#include "tests/support/device_matrices.hpp"
#include "tests/support/generators.hpp"
#include "tests/support/pretend_cluster.hpp"
#include "tests/support/refusal.hpp"

namespace divgroup::test {
namespace {

/// The result, or else the message of the refusal.
template <class Call>
auto result_or_refusal(const Call& call) {
  std::pair<std::optional<decltype(call())>, std::string> outcome;
  try {
    outcome.first = call();
  } catch (const InputError& error) {
    outcome.second = error.what();
  }
  return outcome;
}

OrderOptions any_order_options(Random& random, std::size_t rows) {
  OrderOptions options = {.seed = random.below(99),
                          .metric = kMetrics[random.below(2)],
                          .assign = random.below(2) == 0};
  if (random.below(3) != 0) options.limit = random.below(rows + 1);
  if (random.below(4) == 0) options.radius = 0.3 * static_cast<double>(random.below(3));
  if (random.below(3) == 0)
    options.start = random_start(random, rows, 1 + random.below(rows / 3 + 1));
  if (random.below(2) == 0) {
    options.scores = random_scores(random, rows, 1 + random.below(9));
    options.diversity = 0.25 * static_cast<double>(random.below(5));
  }
  return options;
}

void expect_one_machines_order(PretendCluster& cluster, const MatrixView& view,
                               const OrderOptions& options) {
  const auto found = result_or_refusal(
      [&] { return coreset_on_cluster(cluster.matrix, options, {.threads = 1}); });
  const auto expected = result_or_refusal(
      [&] { return coreset(Vectors(view), options, {.device = Device::kReference}); });
  ASSERT_EQ(found.second, expected.second);
  if (found.first && expected.first) {
    EXPECT_EQ(found.first->picks, expected.first->picks);
    EXPECT_TRUE(same_bytes(*found.first, *expected.first));
  }
}

TEST(Cluster, AnOrderIsThatOfOneMachineForAnyCutAndAnyLoss) {
  for (std::uint64_t seed = 0; seed < 8 * std::size(kOrderShapes); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::size_t rows = 1 + random.below(seed % 3 == 0 ? 12 : 200);
    const std::size_t columns = 1 + random.below(12);
    const auto values =
        random_matrix(random, rows, columns, kOrderShapes[seed % std::size(kOrderShapes)]);
    PretendCluster cluster(random, float_rows(values, columns), 1 + random.below(5),
                           1 + random.below(9));
    cluster.twice = seed % 5 == 0;
    if (seed % 2 == 0) cluster.is_lost = [&](std::size_t) { return random.below(9) == 0; };
    expect_one_machines_order(cluster, float_rows(values, columns),
                              any_order_options(random, rows));
  }
}

TEST(Cluster, ALongOrderReusesTheRoomForGuestsAndBuildsTrees) {
  Random random(1);
  for (const VectorShape shape : {VectorShape::kSpread, VectorShape::kClustered}) {
    const auto values = random_matrix(random, 12'000, 3, shape);
    const MatrixView view = float_rows(values, 3);
    PretendCluster cluster(random, view, 4, 30);
    const OrderOptions options = {.metric = Metric::kEuclidean};
    EXPECT_TRUE(
        same_bytes(coreset_on_cluster(cluster.matrix, options), coreset(Vectors(view), options)));
  }
}

TEST(Cluster, AShortOrderSendsASmallPartOfTheMatrix) {
  Random random(2);
  const auto values = random_matrix(random, 8000, 32, VectorShape::kSpread);
  PretendCluster cluster(random, float_rows(values, 32), 2, 8);
  EXPECT_EQ(coreset_on_cluster(cluster.matrix, {.limit = 80, .assign = false}).picks.size(), 80U);
  EXPECT_LT(cluster.bytes, values.size() * sizeof(float) / 10);
}

TEST(Cluster, MedoidsAndTheirCoverAreThoseOfOneMachine) {
  for (std::uint64_t seed = 0; seed < 2 * std::size(kOrderShapes); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::size_t rows = seed == 0 ? 1200 : 1 + random.below(200);
    const std::size_t columns = 1 + random.below(9);
    const auto values = random_matrix(random, rows, columns, kOrderShapes[seed / 2]);
    const Vectors vectors(values, columns);
    PretendCluster cluster(random, float_rows(values, columns), 1 + random.below(4),
                           1 + random.below(7));
    if (seed % 3 == 0) cluster.is_lost = [&](std::size_t) { return random.below(20) == 0; };
    MedoidsOptions options = {.k = seed == 0 ? 300 : 1 + random.below(rows / 3 + 1),
                              .metric = kMetrics[seed % 2],
                              .seed = seed,
                              .assign = true};
    if (seed % 4 == 1) options.scores = std::vector<double>(rows, 2);
    const auto expected =
        result_or_refusal([&] { return medoids(vectors, options, {.threads = 1}); });
    ASSERT_EQ(result_or_refusal(
                  [&] { return medoids_on_cluster(cluster.matrix, options, {.threads = 1}); }),
              expected);
    if (expected.first) {
      EXPECT_EQ(cover_on_cluster(cluster.matrix, expected.first->picks, options.metric),
                expected.first->cover);
    }
  }
}

TEST(Cluster, CoverageIsThatOfOneMachine) {
  Random random(3);
  const auto values = random_matrix(random, 150, 5, VectorShape::kDuplicates);
  PretendCluster cluster(random, float_rows(values, 5), 3, 5);
  const std::vector<std::uint32_t> picks = random_start(random, 150, 9);
  for (const Metric metric : kMetrics) {
    const CoverageOptions options = {.metric = metric, .sample = 40};
    EXPECT_EQ(html_report(MeasuredCluster(cluster.matrix, metric, {}).coverage(picks, options), ""),
              html_report(measure_coverage(Vectors(values, 5), picks, options), ""));
  }
}

TEST(Cluster, NamesWhatIsWrong) {
  Random random(4);
  auto values = random_matrix(random, 50, 4, VectorShape::kSpread);
  PretendCluster cluster(random, float_rows(values, 4), 1, 3);
  const auto order = [&](const Execution& execution = {}) {
    return coreset_on_cluster(cluster.matrix, {}, execution);
  };
  EXPECT_REFUSED(order({.device = Device::kReference}), "the reference does not run on a cluster");
  cluster.matrix.type = NumberType::kFloat16;
  EXPECT_REFUSED(order(), "4 values of float32, but the matrix is said to have 4 of float16");
  cluster.matrix.type = NumberType::kFloat32;
  ++cluster.matrix.chunks[0].rows;
  EXPECT_REFUSED(order(), "worker 0 holds 50 rows, but its chunks are said to have 51");
  --cluster.matrix.chunks[0].rows;
  cluster.is_lost = [](std::size_t) { return true; };
  EXPECT_EQ(order().picks.size(), 50U);
  values[4 * 37] = NAN;
  EXPECT_REFUSED(order(), "rows: row 37 (counting from 0) holds NaN");
  values[4 * 37] = 1;
  cluster.matrix.exchange = [](auto, auto requests) {
    return std::vector<std::string>(requests.size(), "?");
  };
  EXPECT_REFUSED(order(), "cut short");
  cluster.matrix.exchange = [](auto, auto requests) {
    return std::vector(requests.size(), std::string(sizeof(AnswerHead), '\0'));
  };
  EXPECT_THAT(order, testing::ThrowsMessage<Error>(testing::HasSubstr("worker 0 keeps losing")));
}

TEST(Cluster, AMatrixWithoutRowsHasNoPicks) {
  const ClusterMatrix empty = {{{0, 0}, {0, 1}}, 3, NumberType::kFloat32, {}};
  for (const Metric metric : kMetrics) {
    EXPECT_TRUE(coreset_on_cluster(empty, {.metric = metric}).picks.empty());
    EXPECT_REFUSED(medoids_on_cluster(empty, {.k = 1, .metric = metric}), "no rows");
  }
}

TEST_P(EveryBackend, ServesAsAClustersWorker) {
  if (GetParam().name == "reference") return;
  const auto choose = [](const Execution&, const JobSize&, CrossCheck&) { return backend(); };
  Random random(5);
  for (const VectorShape shape : {VectorShape::kSpread, VectorShape::kFarOff}) {
    const auto values = random_matrix(random, 40, 6, shape);
    const MatrixView view = float_rows(values, 6);
    PretendCluster cluster(random, view, 2, 5, choose);
    const Metric metric = shape == VectorShape::kSpread ? Metric::kCosine : Metric::kEuclidean;
    OrderOptions options = {.limit = 12, .metric = metric};
    if (shape == VectorShape::kFarOff) options.scores = random_scores(random, 40, 3);
    expect_one_machines_order(cluster, view, options);
    const MedoidsOptions few = {.k = 2, .metric = metric, .assign = shape == VectorShape::kSpread};
    EXPECT_EQ(medoids_on_cluster(cluster.matrix, few), medoids(Vectors(view), few));
  }
}

}  // namespace
}  // namespace divgroup::test
