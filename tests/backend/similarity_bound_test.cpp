#include "backend/similarity_bound.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "tests/support/generators.hpp"

namespace divgroup::test {
namespace {

/// The share of pairs that pass the filter when each row's nearest pick is `margin` more similar to
/// it than the pair's other row.
double share_passing(const UnitRows& rows, int levels, std::int64_t margin) {
  const std::vector<double> centre = sample_centre(rows);
  const Coding coding = choose_coding(rows, centre, levels);
  std::vector codes(rows.size(), std::vector<std::int8_t>(rows.stride));
  std::vector<RowBound> bounds;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    bounds.push_back(encode_row(rows[row], coding, codes[row].data()));
    for (const std::int8_t code : codes[row]) EXPECT_LE(std::abs(code), levels);
  }
  std::size_t passing = 0;
  for (std::size_t a = 0; a < rows.size(); ++a) {
    for (std::size_t b = 0; b < rows.size(); ++b) {
      std::int64_t exact = 0;
      for (std::size_t i = 0; i < rows.stride; ++i) exact += std::int64_t{rows[a][i]} * rows[b][i];
      const int product = std::inner_product(codes[a].begin(), codes[a].end(), codes[b].begin(), 0);
      const float threshold = filter_threshold(exact + margin, bounds[a], coding.centre_squared);
      if (may_pass(filter_score(product, bounds[a].scale, bounds[b]), threshold)) ++passing;
    }
  }
  return static_cast<double>(passing) / static_cast<double>(rows.size() * rows.size());
}

TEST(SimilarityBound, PassesEveryPairThatBeatsTheNearestPickByTheLeastAmount) {
  Random random(1);
  for (const VectorShape shape : kVectorShapes) {
    for (const std::size_t dimensions : {1, 2, 3, 50, 700}) {
      const RowSet set(random, dimensions == 3 ? 1 : 40, dimensions, shape);
      for (const int levels : {90, 127}) {
        EXPECT_EQ(share_passing(set.unit_rows(), levels, -1), 1)
            << static_cast<int>(shape) << " in " << dimensions;
      }
    }
  }
}

TEST(SimilarityBound, TightensWithTheSpreadOfCrowdedVectors) {
  Random random(2);
  const auto cosine = [](double value) { return static_cast<std::int64_t>(value * 0x1p60); };
  EXPECT_EQ(
      share_passing(RowSet(random, 60, 100, VectorShape::kSpread).unit_rows(), 127, cosine(0.02)),
      0);
  EXPECT_EQ(share_passing(RowSet(random, 60, 100, VectorShape::kCrowded).unit_rows(), 127,
                          cosine(0.0005)),
            0);
}

}  // namespace
}  // namespace divgroup::test
