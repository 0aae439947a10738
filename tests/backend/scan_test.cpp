#include <gtest/gtest.h>

#include "backend/reference/reference_backend.hpp"
#include "divgroup/error.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/generators.hpp"

namespace divgroup::test {
namespace {

void expect_reference_scan(Backend& backend, const ScanInput& input) {
  const auto expected = make_reference_backend()->scan(input, ignore_tick);
  const auto actual = backend.scan(input, ignore_tick);
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t word = 0; word < expected.size(); ++word) {
    ASSERT_EQ(actual[word].partner, expected[word].partner) << "word " << word;
    ASSERT_EQ(actual[word].gain, expected[word].gain) << "word " << word;
  }
}

TEST_P(EveryBackend, ScanMatchesTheReferenceOnSmallGroupings) {
  const auto tested = backend();
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::size_t words = 1 + random.below(30);
    const std::size_t groups = 1 + random.below(seed % 4 == 0 ? words : 4);
    const auto counts = random_counts(random, words, kCountShapes[seed % 5]);
    const auto group_of = random_groups(random, words, groups, 35 * (seed % 3));
    expect_reference_scan(*tested,
                          partner_table(counts, group_of, groups).scan_input(seed % 2 == 0));
  }
}

TEST_P(EveryBackend, ScanMatchesTheReferenceAcrossSeveralTiles) {
  const auto tested = backend();
  Random random(1);
  for (const CountShape shape : kCountShapes) {
    for (const std::size_t groups : {13, 301}) {
      SCOPED_TRACE(testing::Message() << static_cast<int>(shape) << " into " << groups);
      const auto counts = random_counts(random, 419, shape);
      const auto group_of = random_groups(random, counts.size(), groups, 10);
      expect_reference_scan(*tested, partner_table(counts, group_of, groups).scan_input(true));
    }
  }
}

TEST_P(EveryBackend, ScanCanBeCancelledAndRunAgain) {
  Random random(2);
  const auto counts = random_counts(random, 50, CountShape::kZipf);
  const PartnerTable table = partner_table(counts, random_groups(random, 50, 7), 7);
  const auto tested = backend();
  EXPECT_THROW(tested->scan(table.scan_input(false), [](auto, auto) { throw Cancelled(); }),
               Cancelled);
  expect_reference_scan(*tested, table.scan_input(false));
}

}  // namespace
}  // namespace divgroup::test
