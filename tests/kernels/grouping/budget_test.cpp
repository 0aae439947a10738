#include "grouping/diverse/passes.hpp"
#include "tests/kernels/pretend_gpu.hpp"

// What the entropy scan and `diverse` may ask of a GPU.
namespace divgroup::test {
namespace {

TEST_F(PretendGpu, AScanKeepsToItsBudget) {
  constexpr std::size_t kWords = 300;
  Random random(1);
  const auto counts = random_counts(random, kWords, CountShape::kZipf);
  const PartnerTable table = partner_table(counts, random_groups(random, kWords, 9, 20), 9);
  const ScanInput input = table.scan_input(true);
  EXPECT_EQ(backend()->scan(input, ignore_tick),
            make_reference_backend()->scan(input, ignore_tick));
  EXPECT_EQ(usage.launches, 1U);
  EXPECT_EQ(usage.waits, 1U);
  EXPECT_EQ(usage.allocations, 1U);
  EXPECT_EQ(usage.pinned_allocations, 1U);
  EXPECT_EQ(usage.uploaded_bytes, 12 * kWords + 24 * input.partners.size());
  EXPECT_EQ(usage.pinned_bytes, usage.uploaded_bytes);
  EXPECT_EQ(usage.downloaded_bytes, 16 * kWords);
}

TEST_F(PretendGpu, DiverseKeepsToItsBudget) {
  constexpr std::size_t kGroups = 16;
  constexpr std::size_t kWords = 4 * kGroups;
  constexpr std::size_t kWidth = 24;
  constexpr unsigned kEffort = 3;
  constexpr std::size_t kWaves = kEffort * kWords / kGroups;
  const StoredMatrix matrix = stored_matrix(NumberType::kFloat16, kWords, kWidth, kWidth, 1);
  const Vectors vectors = Vectors::in_place(matrix.at(matrix.bytes.data()));
  const std::vector<std::uint64_t> counts(kWords, 1);
  std::vector<std::uint32_t> start(kWords);
  for (std::uint32_t word = 0; word < kWords; ++word) start[word] = word % kGroups;
  const auto run = [&](Backend& on) {
    return diversify(counts, vectors, start, {.groups = kGroups, .effort = kEffort}, {on, on}, {},
                     {})
        .group_of;
  };
  EXPECT_EQ(run(*backend()), run(*make_reference_backend()));
  EXPECT_LE(usage.launches, 5 * kWaves);
  EXPECT_LE(usage.waits, kWaves);
  EXPECT_EQ(usage.allocations, 2U);
  EXPECT_EQ(usage.pinned_allocations, 1U);

  // The rows go once, and the sums before and after the first pass. Later a word costs its entry
  // and its move, and the first pass moves it twice.
  const std::size_t rows = kWords * (2 * kWidth + 8);
  const std::size_t sums = 2 * (8 * kGroups + 4 * kWords / kGroups) * kWidth;
  EXPECT_LE(usage.uploaded_bytes, rows + sums + kWords * (28 * kEffort + 12) + 16 * kWaves);
  EXPECT_EQ(usage.pinned_bytes, usage.uploaded_bytes);
  EXPECT_LE(usage.downloaded_bytes, 76 * kEffort * kWords);
}

}  // namespace
}  // namespace divgroup::test
