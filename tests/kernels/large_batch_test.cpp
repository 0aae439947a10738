#include "kernels/round.hpp"
#include "tests/kernels/pretend_gpu.hpp"

namespace divgroup::test {
namespace {

/// Copies of a few rows never conflict once those rows are picked, so the batch doubles each round.
TEST_F(PretendGpu, FullBatchesTakeOneWaitAndAFewLaunchesARound) {
  Random random(1);
  const RowSet set(random, 2500, 3, VectorShape::kDuplicates);
  const std::size_t size = set.present.size();
  std::size_t rounds = 0;
  EXPECT_EQ(backend()->farthest_first(set.unit_rows(), 0, size, [&](auto, auto) { ++rounds; }),
            make_reference_backend()->farthest_first(set.unit_rows(), 0, size, ignore_tick));
  EXPECT_EQ(usage.largest_product_picks, gpu::kMaxBatch);
  EXPECT_LT(rounds, 25U);
  EXPECT_LE(usage.waits, rounds + 4);
  EXPECT_LE(usage.launches, 5 * rounds + 2);
}

TEST_F(PretendGpu, BatchesOfSeveralTilesWithConflictsMatchTheReference) {
  Random random(2);
  const RowSet set(random, 900, 35, VectorShape::kSpread);
  EXPECT_EQ(backend({}, {.tile = 333})->farthest_first(set.unit_rows(), 5, 900, ignore_tick),
            make_reference_backend()->farthest_first(set.unit_rows(), 5, 900, ignore_tick));
  EXPECT_GT(usage.largest_product_picks, 128U);  // more than one load for each lane of the filter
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
