#include "divgroup/diverse.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "backend/reference/reference_backend.hpp"
#include "data/group_sizes.hpp"
#include "divgroup/entropy.hpp"
#include "divgroup/evaluate.hpp"
#include "divgroup/group.hpp"
#include "grouping/diverse/auction.hpp"
#include "grouping/diverse/passes.hpp"
#include "grouping/entropy/measure.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/generators.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/waves.hpp"

namespace divgroup::test {
namespace {

struct DiverseProblem {
  DiverseProblem(std::uint64_t seed, std::size_t words, std::size_t groups_wanted,
                 std::size_t dimensions)
      : random(seed),
        groups(groups_wanted),
        counts(random_counts(random, words, kCountShapes[seed % 5])),
        vectors(random_matrix(random, words, dimensions, kVectorShapes[seed % 6]), dimensions),
        start(group_by_entropy(counts, {.groups = groups})) {}

  [[nodiscard]] double distance(const std::vector<std::uint32_t>& group_of) const {
    return mean_intra_distance(vectors, group_of, groups).value_or(0);
  }

  Random random;
  std::size_t groups;
  std::vector<std::uint64_t> counts;
  Vectors vectors;
  EntropyResult start;
};

TEST(Auction, ComesWithinItsPrecisionOfTheBestAssignment) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const auto size = static_cast<std::uint32_t>(1 + random.below(6));
    constexpr std::int64_t kNoBid = -1'000'000'000;
    std::vector worth(size, std::vector<std::int64_t>(size, kNoBid));
    std::vector<Bid> bids;
    for (std::uint32_t pair = 0; pair < size * size; ++pair) {
      if (pair / size != pair % size && random.below(3) == 0) continue;
      bids.push_back(
          {pair / size, pair % size,
           100 * static_cast<std::int32_t>(random.below(seed % 2 == 0 ? 3 : 5000)) - 900});
      worth[pair / size][pair % size] = bids.back().worth;
    }
    const auto total = [&](const std::vector<std::uint32_t>& item_of) {
      std::int64_t sum = 0;
      for (std::uint32_t bidder = 0; bidder < size; ++bidder) sum += worth[bidder][item_of[bidder]];
      return sum;
    };
    std::vector<std::uint32_t> items(size);
    std::iota(items.begin(), items.end(), 0);
    const std::vector<std::uint32_t> result = auction(size, bids, 10);
    ASSERT_TRUE(std::ranges::is_permutation(result, items));
    do {  // worths are multiples of 100, so within 60 is the best
      ASSERT_GE(total(result), total(items)) << "seed " << seed;
    } while (std::ranges::next_permutation(items).found);
  }
}

TEST_P(EveryBackend, DiversifiesAsTheReferenceDoes) {
  const auto tested = backend();
  const auto reference = make_reference_backend();
  for (const std::uint64_t seed : {0, 1, 6}) {
    const DiverseProblem problem(seed, 45, 17, 7);
    const DiverseOptions options{.groups = 17, .effort = 2, .entropy_slack = seed == 0 ? 0.05 : 0};
    const auto on = [&](Backend& backend) {
      return diversify(problem.counts, problem.vectors, problem.start.group_of, options,
                       {backend, backend}, {});
    };
    EXPECT_EQ(on(*tested), on(*reference)) << "seed " << seed;
  }
}

// Some waves are large, and the small ones between them change the sums behind the back end's back.
TEST_P(EveryBackend, DiversifiesWithSmallWavesOnAnother) {
  const auto tested = backend();
  const auto reference = make_reference_backend();
  DiverseProblem problem(6, 420, 270, 4);
  std::vector<std::uint32_t> start(420);
  for (std::uint32_t word = 0; word < 420; ++word) {
    problem.counts[word] = word < 270 ? 1 : 2 + word % 5;
    start[word] = word < 270 ? word : word % 60;
  }
  const auto on = [&](Backend& backend) {
    return diversify(problem.counts, problem.vectors, start, {.groups = 270, .effort = 2},
                     {backend, *reference}, {});
  };
  EXPECT_EQ(on(*tested), on(*reference));
}

TEST(Diverse, EveryInstructionSetAddsInOneOrder) {
  for (const std::size_t stride : {4, 16, 44, 100}) {
    const RandomWave rows({2}, stride);
    const auto results = [&](const cpu::DiverseKernels& loops) {
      const std::int32_t* a = rows.words.data();
      std::vector<float> axis(stride, 0.1F);
      std::vector<std::int64_t> sum = rows.sums;
      loops.add_times(a, 0.7F, stride, axis.data());
      loops.add(a, stride, sum.data());
      loops.replace(a, a + stride, stride, sum.data());
      return std::tuple(axis, sum, loops.along(a + stride, axis.data(), stride),
                        loops.cosines_lost(a, a + stride, sum.data(), stride));
    };
    for (const cpu::Kernels* kernels : cpu::supported_kernels())
      EXPECT_EQ(results(kernels->diverse), results(cpu::kPortableKernels.diverse)) << kernels->name;
  }
}

TEST(Diverse, AScheduleTakesEverySlotOnceAndNoGroupTwiceInAWave) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const DiverseProblem problem(seed, 200, 2 + 2 * seed, 1);
    std::vector<std::uint32_t> words(200);
    std::iota(words.begin(), words.end(), 0);
    const std::span all(words);
    const std::span<std::uint32_t> bands[] = {all.first(9), all.subspan(9, 11), all.subspan(20)};
    const Slots slots(bands, problem.start.group_of, problem.groups);
    std::vector<std::uint32_t> order(slots.tiers.size());
    std::iota(order.begin(), order.end(), 0);
    const WavePlan schedule(slots, order, problem.groups, 7);
    std::vector<std::uint32_t> taken;
    for (std::size_t wave = 0; wave < schedule.waves(); ++wave) {
      std::set<std::uint32_t> groups;
      for (const WavePlan::Layer& layer : schedule.wave(wave)) {
        const Tier& tier = slots.tiers[layer.tier];
        Scatter scatter(tier.size, seed, layer.first);
        for (std::size_t place = 0; place < layer.size; ++place) {
          const Stack& stack = slots.stacks_of(tier)[scatter.next()];
          ASSERT_TRUE(groups.insert(stack.group).second);
          taken.push_back(slots.words[stack.first_slot + tier.depth]);
          ASSERT_EQ(problem.start.group_of[taken.back()], stack.group);
        }
      }
    }
    ASSERT_TRUE(std::ranges::is_permutation(taken, slots.words)) << "seed " << seed;
  }
}

TEST(Diverse, DoesNotDependOnThreads) {
  const DiverseProblem problem(6, 1500, 400, 9);
  const auto with = [&](const Execution& execution) {
    return group_by_diversity(problem.counts, problem.vectors, {.groups = 400, .effort = 2},
                              execution)
        .group_of;
  };
  EXPECT_EQ(with({.threads = 3}), with({.device = Device::kReference}));
}

TEST(Diverse, RowsInPlaceAreGroupedAsACopyIs) {
  constexpr std::uint32_t kWords = 700;  // more than the clusters' sample
  Random random(3);
  std::vector<std::uint64_t> counts(kWords, 1);
  for (std::uint32_t word = 0; word < 60; ++word) counts[word] += word % 7;
  std::vector<std::uint32_t> joined(kWords);
  std::iota(joined.begin(), joined.end(), 0);
  random.shuffle(joined);
  joined[8] = joined[400] = kNoWord;
  const std::vector<std::uint32_t> pinned = {17, 3};
  const std::vector<std::uint32_t> start = random_groups(random, kWords, 30, 20);
  const GroupOptions cases[] = {
      {.method = Method::kDiverse, .groups = 4, .effort = 2},
      {.method = Method::kDiverse,
       .groups = 90,
       .pinned = pinned,
       .effort = 1,
       .entropy_slack = 0.01},
      {.method = Method::kDiverse, .groups = 30, .initial = start, .effort = 2, .freeze = true},
      {.method = Method::kDistance, .groups = 30, .pinned = pinned}};
  for (const auto& [first, second] : kShardTypes) {
    const TwoShards shards(first, second, kWords, 18);
    const Vectors in_place = shards.in_place().select(joined);
    const Vectors copy = shards.copy().select(joined);
    for (const GroupOptions& options : cases) {
      const GroupResult expected = group({counts, &copy}, options, {.threads = 1});
      const GroupResult result = group({counts, &in_place}, options, {.threads = 3});
      EXPECT_EQ(result.group_of, expected.group_of);
      EXPECT_EQ(result.mean_intra_distance, expected.mean_intra_distance);
      EXPECT_EQ(mean_intra_distance(in_place, result.group_of, result.groups),
                expected.mean_intra_distance);
    }
  }
}

// Two independent groupings into five put a fifth of the rows of any group into each of the
// other's.
TEST(Diverse, SeedsGiveIndependentGroupings) {
  constexpr std::size_t kRows = 3000;
  constexpr std::size_t kGroups = 5;
  const std::vector<std::uint64_t> counts(kRows, 1);
  std::vector<float> classes(kRows * 3);  // sorted, so that the start cannot be bettered
  for (std::size_t row = 0; row < kRows; ++row) classes[row * 3 + row * 3 / kRows] = 1;
  for (const Vectors& vectors :
       {DiverseProblem(0, kRows, kGroups, 8).vectors, Vectors(classes, 3)}) {
    const auto with = [&](std::uint64_t seed) {
      return group_by_diversity(counts, vectors, {.groups = kGroups, .seed = seed}).group_of;
    };
    const std::vector<std::uint32_t> first = with(0);
    for (const std::uint64_t seed : {1, 2}) {
      const std::vector<std::uint32_t> second = with(seed);
      std::vector<double> shared(kGroups * kGroups);
      for (std::size_t row = 0; row < kRows; ++row) ++shared[first[row] * kGroups + second[row]];
      const double expected = static_cast<double>(kRows) / (kGroups * kGroups);
      double chi_squared = 0;
      for (const double rows : shared)
        chi_squared += (rows - expected) * (rows - expected) / expected;
      EXPECT_LT(chi_squared, 46);  // passed once in 10,000 times, at 16 degrees of freedom
    }
  }
}

TEST(Diverse, NoPassLowersDiversityOrChangesALoadOrASize) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    const DiverseProblem problem(seed, 30 + seed, 1 + seed % 29, 1 + seed % 7);
    const std::size_t groups = problem.groups;
    double before = problem.distance(problem.start.group_of);
    for (unsigned effort = 0; effort < 4; ++effort) {
      const DiverseResult result =
          group_by_diversity(problem.counts, problem.vectors, {groups, effort, 0, seed});
      ASSERT_TRUE(effort > 0 || result.group_of == problem.start.group_of);
      ASSERT_EQ(loads_of(problem.counts, result.group_of, groups),
                loads_of(problem.counts, problem.start.group_of, groups));
      ASSERT_EQ(sizes_of(result.group_of, groups), sizes_of(problem.start.group_of, groups));
      ASSERT_EQ(result.entropy_bits, problem.start.entropy_bits);
      ASSERT_EQ(result.mean_intra_distance.value_or(0), problem.distance(result.group_of));
      ASSERT_GE(problem.distance(result.group_of), before - 1e-15);
      before = problem.distance(result.group_of);
    }
  }
}

TEST(Diverse, ASlackIsNeverOverspentAndNeverLowersDiversity) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    const DiverseProblem problem(seed, 30 + seed, 2 + seed % 19, 4);
    DiverseOptions options{.groups = problem.groups, .effort = 1 + static_cast<unsigned>(seed % 3)};
    const double without =
        problem.distance(group_by_diversity(problem.counts, problem.vectors, options).group_of);
    for (const double slack : {1e-12, 1e-4, 0.02, 100.0}) {
      options.entropy_slack = slack;
      const DiverseResult result = group_by_diversity(problem.counts, problem.vectors, options);
      ASSERT_GE(result.entropy_bits, problem.start.entropy_bits - slack - 1e-14);
      ASSERT_GE(problem.distance(result.group_of), without - 1e-15);
      ASSERT_EQ(sizes_of(result.group_of, problem.groups),
                sizes_of(problem.start.group_of, problem.groups));
    }
  }
}

TEST(Diverse, ASlackFreesAListWithoutEqualCounts) {
  DiverseProblem problem(0, 300, 100, 8);
  std::iota(problem.counts.begin(), problem.counts.end(), 1000);
  const auto distance_with = [&](double slack) {
    return *group_by_diversity(problem.counts, problem.vectors,
                               {.groups = 100, .entropy_slack = slack})
                .mean_intra_distance;
  };
  EXPECT_EQ(distance_with(0),
            problem.distance(group_by_entropy(problem.counts, {.groups = 100}).group_of));
  EXPECT_GT(distance_with(0.001), distance_with(0) + 0.3);
}

// Eight words of equal count have 2,520 ways into four pairs, and 70 into two fours.
TEST(Diverse, ComesCloseToBruteForceOnTinyInputs) {
  constexpr std::uint64_t kTrials = 40;
  const std::vector<std::uint64_t> counts(8, 1);
  std::size_t optimal = 0;
  double shortfall = 0;
  for (std::uint64_t seed = 0; seed < kTrials; ++seed) {
    const DiverseProblem problem(6 * seed, 8, seed % 2 == 0 ? 4 : 2, 3);
    std::vector<std::uint32_t> group_of(8);
    for (std::size_t word = 0; word < 8; ++word) group_of[word] = word * problem.groups / 8;
    double best = 0;
    do {
      best = std::max(best, problem.distance(group_of));
    } while (std::ranges::next_permutation(group_of).found);
    const double found =
        *group_by_diversity(counts, problem.vectors, {.groups = problem.groups, .effort = 30})
             .mean_intra_distance;
    ASSERT_LE(found, best + 1e-12);
    optimal += found > best - 1e-9 ? 1 : 0;
    shortfall += (best - found) / kTrials;
  }
  EXPECT_GE(optimal, kTrials * 9 / 10);
  EXPECT_LT(shortfall, 0.001);
}

TEST(Diverse, RefusesWhatDoesNotFit) {
  const DiverseProblem problem(0, 5, 2, 3);
  EXPECT_REFUSED(
      group_by_diversity(std::span(problem.counts).first(4), problem.vectors, {.groups = 2}),
      "4 counts but 5 vectors");
  EXPECT_REFUSED(
      group_by_diversity(problem.counts, problem.vectors, {.groups = 2, .entropy_slack = -1}),
      "slack");
  EXPECT_THROW(group_by_diversity(
                   problem.counts, problem.vectors, {.groups = 2},
                   {.on_progress =
                        [](const Progress& progress) { return progress.stage != "diversifying"; }}),
               Cancelled);
}

}  // namespace
}  // namespace divgroup::test
