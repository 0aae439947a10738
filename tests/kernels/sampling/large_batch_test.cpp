#include <numeric>

#include "sampling/farthest_first/rounds.hpp"
#include "tests/kernels/pretend_gpu.hpp"

namespace divgroup::test {
namespace {

/// Several blocks and pieces of rows, passes over the list, and more conflicts than there is room
/// for.
TEST_F(PretendGpu, OrdersOfSeveralTilesMatchTheReferenceWithFewLaunchesARound) {
  Random random(2);
  const RowSet set(random, 701, 35, VectorShape::kSpread);
  const OrderTask task = full_order_of(set.points());
  const Order order = order_points(*backend({}, {.tile = 333, .screen = ScreenKernel::kFused}),
                                   set.points(), task, ignore_tick);
  EXPECT_EQ(order, reference_order(set.points(), task));
  EXPECT_LT(order.work.rounds, 40U);
  EXPECT_LE(usage.launches, 50 * order.work.rounds);
  EXPECT_EQ(usage.gemms, 0U);
}

TEST_F(PretendGpu, RowsWaitInALimitedOrder) {
  Random random(3);
  const RowSet set(random, 1000, 20, VectorShape::kSpread);
  const OrderTask task = {.start = kFirstPick, .limit = 30};
  const Order order = order_points(*backend({}, {.batch = 8, .screen = ScreenKernel::kFused}),
                                   set.points(), task, ignore_tick);
  EXPECT_EQ(order, reference_order(set.points(), task));
  EXPECT_LT(order.work.multiplied,
            1000 * 30 * order.work.rounds / 6);  // a third of meeting the list in every round
}

TEST_F(PretendGpu, TheTreeSkipsMostPairsWithEveryScreen) {
  Random random(4);
  const RowSet set(random, 1100, 2, VectorShape::kSpread, Metric::kEuclidean);
  std::vector<std::uint32_t> start(150);
  std::iota(start.begin(), start.end(), 0);
  for (const ScreenKernel screen : {ScreenKernel::kCompared, ScreenKernel::kCublas}) {
    const OrderTask task = {.start = start, .limit = 90, .assign = true};
    const Order order = order_points(*backend({}, {.tile = 600, .tree_after = 1, .screen = screen}),
                                     set.points(), task, ignore_tick);
    EXPECT_EQ(order, reference_order(set.points(), task));
    EXPECT_EQ(order.work.trees, 1U);
    EXPECT_LT(order.work.multiplied, 950 * (64 + 176 * 2 / 3));  // the first 64 picks meet all rows
  }
}

TEST_F(PretendGpu, ScansOfSeveralTilesOfPartnersMatchTheReference) {
  Random random(3);
  for (const CountShape shape : kCountShapes) {
    SCOPED_TRACE(static_cast<int>(shape));
    const auto counts = random_counts(random, 1500, shape);
    const PartnerTable table = partner_table(counts, random_groups(random, 1500, 1100, 5), 1100);
    ScanInput input = table.scan_input(true);
    ASSERT_GT(input.partners.size(), 1024U);
    input.counts = input.counts.first(300);
    input.partner_of = input.partner_of.first(300);
    EXPECT_EQ(backend()->scan(input, ignore_tick),
              make_reference_backend()->scan(input, ignore_tick));
  }
}

/// Near 2^53 tokens, one token changes a gain by about its rounding error. A partner that is truly
/// worse can then compute as better, and the screen must let it through. No real grouping has this
/// many loads this large, but they put such a pair before one thread.
TEST_F(PretendGpu, ScansKeepPartnersThatWinOnlyByRounding) {
  constexpr std::uint64_t kTotal = std::uint64_t{1} << 53;
  constexpr std::uint32_t kLightest = 32;
  constexpr std::size_t kWords = 500;
  std::vector<Partner> partners;
  partners.reserve(2 * kLightest + kWords);
  for (std::uint32_t group = 0; group < 2 * kLightest; ++group) {
    partners.push_back({0, kTotal / 3 - 2 + group / kLightest, group});
  }
  Random random(4);
  std::vector<std::uint64_t> counts;
  std::vector<std::uint32_t> partner_of;
  for (std::uint64_t count = 1; counts.size() < kWords; count += 1 + random.below(kTotal >> 12)) {
    counts.push_back(count);
    partner_of.push_back(static_cast<std::uint32_t>(partners.size()));
    partners.push_back({count, kTotal / 4 * 3, 2 * kLightest});
  }
  ScanInput input{counts, partner_of, partners, {}};
  input.rules.total = kTotal;
  const auto expected = make_reference_backend()->scan(input, ignore_tick);
  ASSERT_THAT(expected, testing::Contains(testing::Field(&Nomination::partner, kLightest)));
  EXPECT_EQ(backend()->scan(input, ignore_tick), expected);
}

}  // namespace
}  // namespace divgroup::test
