#include <gtest/gtest.h>

#include "backend/cpu/cpu_backend.hpp"
#include "backend/reference/reference_backend.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/generators.hpp"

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

TEST(CpuBackend, OrdersAsTheReferenceDoesWithSeveralPassesOfPicks) {
  Random random(1);
  for (const VectorShape shape : {VectorShape::kSpread, VectorShape::kDuplicates}) {
    const RowSet set(random, 1201, 6, shape);
    const auto expected = make_reference_backend()->farthest_first(set.unit_rows(), 5,
                                                                   set.present.size(), ignore_tick);
    for (const cpu::Kernels* kernels : cpu::supported_kernels()) {
      for (const Tuning tuning : {Tuning{}, Tuning{.batch = 411}}) {
        EXPECT_EQ(make_cpu_backend(3, *kernels, tuning)
                      ->farthest_first(set.unit_rows(), 5, set.present.size(), ignore_tick),
                  expected)
            << kernels->name;
      }
    }
  }
}

TEST(CpuBackend, ProductsOfTheLargestCodesDoNotOverflowAtTheWidestVectors) {
  constexpr std::size_t kDimensions = 65'536;
  std::vector<float> values;
  for (const std::size_t flipped : {0, 65'536, 100, 65'000, 30'000, 35'536, 7}) {
    for (std::size_t i = 0; i < kDimensions; ++i) values.push_back(i < flipped ? -1 : 1);
  }
  const Vectors vectors(values, kDimensions);
  const std::vector<std::uint32_t> all = {0, 1, 2, 3, 4, 5, 6};
  const UnitRows rows{vectors.direction(0).data(), vectors.stride(), all};
  for (const cpu::Kernels* kernels : cpu::supported_kernels()) {
    EXPECT_EQ(make_cpu_backend(1, *kernels)->farthest_first(rows, 0, 7, ignore_tick),
              make_reference_backend()->farthest_first(rows, 0, 7, ignore_tick))
        << kernels->name;
  }
}

}  // namespace
}  // namespace divgroup::test
