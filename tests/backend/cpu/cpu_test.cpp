#include <gtest/gtest.h>

#include "backend/cpu/cpu_backend.hpp"
#include "backend/reference/reference_backend.hpp"
#include "sampling/farthest_first/rounds.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/generators.hpp"
#include "tests/support/waves.hpp"

// More and larger cases than emulated kernels have time for, aimed at what only the CPU skips.
namespace divgroup::test {
namespace {

TEST(CpuBackend, ScansAsTheReferenceDoesOnManyGroupings) {
  const auto cpu = make_cpu_backend(3, cpu::chosen_kernels());
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    Random random(seed);
    const std::size_t words = seed == 2 ? 2500 : 1 + random.below(60);
    const std::size_t groups = 1 + random.below(seed % 7 < 4 ? words : 9);
    const auto counts = random_counts(random, words, kCountShapes[seed % 5]);
    const auto table =
        partner_table(counts, random_groups(random, words, groups, 20 * (seed % 3)), groups);
    const ScanInput input = table.scan_input(seed % 2 == 0);
    ASSERT_EQ(cpu->scan(input, ignore_tick), make_reference_backend()->scan(input, ignore_tick))
        << "seed " << seed;
  }
}

TEST(CpuBackend, ShortlistsALargeLayerAsTheReferenceDoes) {
  const RandomWave wave({700, 3, 65}, 36);
  const std::vector<Listing> expected = wave.on(*make_reference_backend());
  for (const cpu::Kernels* kernels : cpu::supported_kernels())
    EXPECT_EQ(wave.on(*make_cpu_backend(3, *kernels)), expected) << kernels->name;
}

TEST(CpuBackend, ProductsOfTheLargestCodesDoNotOverflowAtTheWidestVectors) {
  constexpr std::size_t kDimensions = 65'536;
  std::vector<float> values;
  for (const std::size_t flipped : {0, 65'536, 100, 65'000, 30'000, 35'536, 7}) {
    values.insert(values.end(), flipped, -1);
    values.insert(values.end(), kDimensions - flipped, 1);
  }
  const std::uint32_t start[] = {0};
  const OrderTask task = {.start = start, .limit = 6};
  for (const Metric metric : kMetrics) {
    const RowSet set({values, kDimensions}, metric);
    const Order expected = order_points(*make_reference_backend(), set.points(), task, ignore_tick);
    for (const cpu::Kernels* kernels : cpu::supported_kernels()) {
      const auto cpu =
          make_cpu_backend(1, *kernels, {.tree_after = set.points().euclidean() ? 3U : 0U});
      EXPECT_EQ(order_points(*cpu, set.points(), task, ignore_tick), expected) << kernels->name;
    }
  }
}

}  // namespace
}  // namespace divgroup::test
