#include <gtest/gtest.h>

#include "backend/reference/reference_backend.hpp"
#include "divgroup/error.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/generators.hpp"

namespace divgroup::test {
namespace {

void expect_reference_order(Backend& backend, const UnitRows& rows, std::uint32_t first,
                            std::size_t limit) {
  EXPECT_EQ(backend.farthest_first(rows, first, limit, ignore_tick),
            make_reference_backend()->farthest_first(rows, first, limit, ignore_tick));
}

TEST_P(EveryBackend, OrderMatchesTheReferenceOnEveryShapeOfVectors) {
  Random random(1);
  for (const VectorShape shape : kVectorShapes) {
    SCOPED_TRACE(static_cast<int>(shape));
    const RowSet set(random, 203, shape == VectorShape::kLattice ? 5 : 37, shape);
    expect_reference_order(*backend(), set.unit_rows(), 17, set.present.size());
  }
}

TEST_P(EveryBackend, OrderDoesNotDependOnBatchOrTile) {
  Random random(2);
  const RowSet set(random, 131, 9, VectorShape::kCrowded);
  for (const Tuning tuning : {Tuning{1, 0}, Tuning{2, 67}, Tuning{7, 13}, Tuning{1000, 1}}) {
    SCOPED_TRACE(testing::Message() << "batch " << tuning.batch << ", tile " << tuning.tile);
    expect_reference_order(*backend(tuning), set.unit_rows(), 130, set.present.size());
  }
}

TEST_P(EveryBackend, OrderMatchesTheReferenceOnSmallSetsAndStopsAtTheLimit) {
  const auto tested = backend();
  for (std::uint64_t seed = 0; seed < 36; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::size_t rows = 1 + random.below(seed < 6 ? 3 : 24);
    const std::size_t dimensions = 1 + random.below(seed % 5 == 0 ? 300 : 6);
    const RowSet set(random, rows, dimensions, kVectorShapes[seed % 6]);
    const auto first = static_cast<std::uint32_t>(random.below(set.present.size()));
    expect_reference_order(*tested, set.unit_rows(), first, 1 + random.below(set.present.size()));
  }
}

TEST_P(EveryBackend, OrderCanBeCancelledAndRunAgain) {
  Random random(3);
  const RowSet set(random, 40, 8, VectorShape::kSpread);
  const auto tested = backend();
  EXPECT_THROW(
      tested->farthest_first(set.unit_rows(), 0, 40, [](auto, auto) { throw Cancelled(); }),
      Cancelled);
  expect_reference_order(*tested, set.unit_rows(), 0, 40);
}

}  // namespace
}  // namespace divgroup::test
