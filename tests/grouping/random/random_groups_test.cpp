#include "grouping/random/random_groups.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace divgroup::test {
namespace {

using Sizes = std::vector<std::uint32_t>;

/// Pearson's test at about one false alarm in 10,000, over the cells that expect five or more.
template <class Probability>
void expect_fit(const std::vector<std::size_t>& observed, const Probability& probability) {
  const double draws = std::accumulate(observed.begin(), observed.end(), 0.0);
  double chi_squared = 0;
  double cells = 0;
  for (std::size_t cell = 0; cell < observed.size(); ++cell) {
    const double expected = draws * probability(static_cast<double>(cell));
    if (expected < 5) continue;
    chi_squared += std::pow(static_cast<double>(observed[cell]) - expected, 2) / expected;
    ++cells;
  }
  EXPECT_GE(cells, 5);
  EXPECT_LT(chi_squared, cells + 4 * std::sqrt(2 * cells) + 8);
}

std::vector<std::size_t> histogram(const Sizes& sizes) {
  std::vector<std::size_t> groups_of_size(std::ranges::max(sizes) + 10);
  for (const std::uint32_t size : sizes) ++groups_of_size[size];
  return groups_of_size;
}

TEST(RandomGroups, EveryPermutationIsEquallyLikelyOverSeeds) {
  std::map<Sizes, std::size_t> times;
  for (std::uint64_t seed = 0; seed < 6000; ++seed) {
    Random random(seed);
    ++times[deal_at_random(4, Sizes(4, 1), random)];
  }
  ASSERT_EQ(times.size(), 24);
  std::vector<std::size_t> observed(24);
  std::ranges::transform(times, observed.begin(), [](const auto& entry) { return entry.second; });
  expect_fit(observed, [](double) { return 1.0 / 24; });
}

TEST(RandomGroups, PoissonSizesAreOnePlusAPoissonNumber) {
  Random random(1);
  for (const double extra : {0.86, 19.0}) {
    const auto words = static_cast<std::size_t>(20'000 * (1 + extra));
    expect_fit(histogram(poisson_sizes(words, 20'000, random)), [&](double size) {
      return size < 1 ? 0 : std::pow(extra, size - 1) * std::exp(-extra) / std::tgamma(size);
    });
  }
}

TEST(RandomGroups, GaussianSizesFollowTheRoundedNormalDistribution) {
  Random random(2);
  const auto below = [](double size) { return std::erfc((40 - size) / (6 * std::sqrt(2))) / 2; };
  expect_fit(histogram(gaussian_sizes(800'000, 20'000, 6, random)),
             [&](double size) { return below(size + 0.5) - below(size - 0.5); });
  EXPECT_EQ(standard_deviation(Sizes{2, 4, 4, 4, 5, 5, 7, 9}), 2);
}

TEST(RandomGroups, DrawnSizesAreAtLeastOneAndAddUp) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const std::size_t words = 1 + random.below(60);
    const std::size_t groups = 1 + random.below(words);
    for (const Sizes& sizes : {poisson_sizes(words, groups, random),
                               gaussian_sizes(words, groups, 30 * random.uniform(), random)}) {
      ASSERT_EQ(sizes.size(), groups);
      ASSERT_GE(std::ranges::min(sizes), 1);
      ASSERT_EQ(std::accumulate(sizes.begin(), sizes.end(), std::size_t{0}), words);
    }
  }
}

}  // namespace
}  // namespace divgroup::test
