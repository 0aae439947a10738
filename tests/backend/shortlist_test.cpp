#include <gmock/gmock.h>

#include <cmath>

#include "backend/reference/reference_backend.hpp"
#include "support/random.hpp"
#include "tests/support/backends.hpp"

namespace divgroup::test {
namespace {

/// With 1 level and 1 scale, most scores tie.
struct RandomCodes {
  RandomCodes(Random& random, std::size_t rows, std::size_t stride, int levels, int scales_in_use) {
    for (std::size_t i = 0; i < rows * stride; ++i) {
      codes.push_back(
          static_cast<std::int8_t>(static_cast<int>(random.below(2 * levels + 1)) - levels));
    }
    for (std::size_t row = 0; row < rows; ++row) {
      scales.push_back(std::ldexp(1.0F, -static_cast<int>(random.below(scales_in_use))));
      offsets.push_back(scales_in_use == 1 ? 0 : static_cast<float>(1000 * random.uniform()));
    }
  }

  [[nodiscard]] CodedRows view() const { return {codes, scales}; }

  std::vector<std::int8_t> codes;
  std::vector<float> scales;
  std::vector<float> offsets;
};

TEST_P(EveryBackend, AShortlistHasTheBestColumnsWithTheLowestFirstAmongEquals) {
  const std::vector<std::int8_t> row = {2, -1, 0, 90};
  const std::vector<std::int8_t> columns = {1, 0, 0, 0, 0, 4, 0, 0, 1, 1, 7, 0};
  const std::vector<Choice> list =
      backend()->shortlist({row, std::vector{0.5F}}, {columns, std::vector{1.0F, 1.0F, 2.0F}},
                           std::vector{0.0F, 5.0F, 0.0F});
  std::vector<Choice> expected = {{3, 1}, {1, 0}, {1, 2}};
  expected.resize(kShortlist);
  EXPECT_EQ(list, expected);
}

TEST_P(EveryBackend, ShortlistsMatchTheReference) {
  struct Shape {
    std::size_t rows, columns, stride, tile;
  };
  Random random(1);
  for (const Shape shape : {Shape{1, 1, 4, 0}, Shape{19, 7, 12, 5}, Shape{131, 35, 20, 0},
                            Shape{11, 907, 8, 3}, Shape{9, 17, 2100, 0}}) {
    for (const bool ties : {false, true}) {
      const RandomCodes rows(random, shape.rows, shape.stride, ties ? 1 : kShortlistLevels,
                             ties ? 1 : 9);
      const RandomCodes columns(random, shape.columns, shape.stride, ties ? 1 : kShortlistLevels,
                                ties ? 1 : 9);
      EXPECT_EQ(
          backend({.tile = shape.tile})->shortlist(rows.view(), columns.view(), columns.offsets),
          make_reference_backend()->shortlist(rows.view(), columns.view(), columns.offsets))
          << shape.rows << " x " << shape.columns;
    }
  }
}

}  // namespace
}  // namespace divgroup::test
