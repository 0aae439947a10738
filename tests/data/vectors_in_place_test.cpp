#include <gtest/gtest.h>

#include <cmath>

#include "backend/reference/reference_backend.hpp"
#include "backend/simd.hpp"
#include "divgroup/medoids.hpp"
#include "sampling/farthest_first/rounds.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/device_matrices.hpp"
#include "tests/support/generators.hpp"
#include "tests/support/refusal.hpp"

namespace divgroup::test {
namespace {

/// Cuts at random places, some of which coincide.
std::vector<MatrixShard> cut_into_shards(Random& random, const MatrixView& matrix) {
  std::vector<MatrixShard> shards;
  for (std::size_t first = 0; first < matrix.rows; first += shards.back().view.rows) {
    const std::size_t most = random.below(3) == 0 ? 0 : matrix.rows / 3 + 1;
    shards.push_back(
        {rows_of(matrix, first, std::min(random.below(most + 1), matrix.rows - first))});
  }
  return shards;
}

MatrixView float_matrix(const std::vector<float>& values, std::size_t columns) {
  return {values.data(), NumberType::kFloat32, values.size() / columns, columns,
          static_cast<std::ptrdiff_t>(columns)};
}

TEST(VectorsInPlace, EveryTypeAndWidthGivesTheGapsOfACopy) {
  Random random(1);
  for (const std::ptrdiff_t columns : {1, 7, 8, 17, 50, 1057, 2051}) {
    for (const NumberType type : {NumberType::kFloat16, NumberType::kBfloat16, NumberType::kFloat32,
                                  NumberType::kFloat64}) {
      const StoredMatrix stored = stored_matrix(type, 6, columns, -columns - 1, 1);
      const MatrixView matrix = stored.at(stored.bytes.data());
      const Vectors vectors = Vectors::in_place(cut_into_shards(random, matrix));
      ASSERT_TRUE(vectors.is_in_place());
      ASSERT_TRUE(vectors.held() == Vectors(matrix));
      for (const Metric metric : kMetrics) {
        const RowSet lying(vectors, metric);
        const RowSet copy(Vectors(matrix), metric);
        for (const cpu::Kernels* kernels : cpu::supported_kernels()) {
          for (std::size_t b = 0; b < copy.size(); ++b)
            ASSERT_EQ(cpu::gap_between(*kernels, lying.points(), 1, b),
                      plain_gap(copy.points(), 1, b));
        }
      }
    }
  }
}

TEST_P(EveryBackend, OrdersShardsInPlaceAsTheirCopy) {
  Random random(2);
  const std::uint32_t first = 1;
  for (const auto& [shape, metric] : {std::pair(VectorShape::kDuplicates, Metric::kCosine),
                                      {VectorShape::kFarOff, Metric::kEuclidean}}) {
    const std::vector<float> values = random_matrix(random, 90, 19, shape);
    const RowSet lying(Vectors::in_place(cut_into_shards(random, float_matrix(values, 19))),
                       metric);
    const RowSet copy(Vectors(values, 19), metric);
    const OrderTask task = {.start = {&first, 1}, .limit = 12, .assign = true};
    EXPECT_TRUE(order_points(*backend(), lying.points(), task, ignore_tick) ==
                order_points(*make_reference_backend(), copy.points(), task, ignore_tick));
  }
}

TEST(VectorsInPlace, SelectionsAndJobsGiveWhatACopyGives) {
  Random random(3);
  for (const VectorShape shape : {VectorShape::kSpread, VectorShape::kFarOff}) {
    const std::vector<float> values = random_matrix(random, 200, 21, shape);
    const Vectors lying = Vectors::in_place(cut_into_shards(random, float_matrix(values, 21)));
    const Vectors copy(values, 21);
    const std::vector<std::uint32_t> some = {7, kNoWord, 199, 7, 0};
    const std::vector<std::uint32_t> fewer = {2, 1, 4};
    EXPECT_TRUE(lying.select(some).is_in_place());
    EXPECT_TRUE(lying.select(some).select(fewer) == copy.select(some).select(fewer));
    EXPECT_EQ(lying.held().detail().directions, copy.detail().directions);
    for (const Metric metric : kMetrics) {
      EXPECT_TRUE(same_bytes(coreset(lying, {.limit = 20, .metric = metric}),
                             coreset(copy, {.limit = 20, .metric = metric})));
      EXPECT_TRUE(medoids(lying, {.k = 9, .metric = metric, .assign = true}) ==
                  medoids(copy, {.k = 9, .metric = metric, .assign = true}));
    }
    Vectors longer = lying;
    longer.append(float_matrix(values, 21));
    EXPECT_TRUE(std::ranges::equal(longer.direction(205), copy.direction(5)));
  }
}

TEST(VectorsInPlace, RefusalsNameTheShardAndItsRow) {
  const std::vector<float> values = {1, 2, 3, 4, NAN, 6};
  const MatrixView rows = float_matrix(values, 2);
  const MatrixShard good = {rows_of(rows, 0, 2), "a.npy"};
  EXPECT_REFUSED((Vectors::in_place(std::vector<MatrixShard>{good, {rows, "b.npy", 10}})),
                 "b.npy: row 12 ");
  EXPECT_REFUSED(
      (Vectors::in_place(std::vector<MatrixShard>{good, {float_matrix(values, 3), "b.npy"}})),
      "b.npy: row 0 (counting from 0) has 3 values, but those of a.npy have 2");
  EXPECT_REFUSED(Vectors::in_place(good.view).direction(0), "held()");
}

}  // namespace
}  // namespace divgroup::test
