#include "grouping/entropy/one_column/search.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include "backend/reference/reference_backend.hpp"
#include "divgroup/limits.hpp"
#include "grouping/entropy/greedy.hpp"
#include "grouping/entropy/measure.hpp"
#include "grouping/entropy/one_column/rearrange.hpp"
#include "support/sort_by_count.hpp"
#include "tests/grouping/entropy/one_column/plain_entropy.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/generators.hpp"
#include "tests/support/refusal.hpp"

namespace divgroup::test {
namespace {

using testing::ElementsAre;

void expect_complete(const GroupList& group_of, std::size_t groups) {
  const std::set<std::uint32_t> used(group_of.begin(), group_of.end());
  EXPECT_EQ(used.size(), groups);
  EXPECT_EQ(*used.rbegin(), groups - 1);
}

CountList zipf_counts(std::size_t words) {
  CountList counts;
  for (std::size_t rank = 1; rank <= words; ++rank) counts.push_back(words / rank);
  return counts;
}

TEST_P(EveryBackend, AnExchangeMendsWhatTheGreedyPassLeaves) {
  const CountList counts = {3, 3, 2, 2, 2};
  const EntropyResult result = search_entropy(counts, {.groups = 2}, *backend(), ignore_tick);
  EXPECT_THAT(loads_of(counts, result.group_of, 2), ElementsAre(6, 6));
  EXPECT_DOUBLE_EQ(result.entropy_bits, 1);
  EXPECT_EQ(result.entropy_bits, result.bound_bits);
}

TEST_P(EveryBackend, TheSearchGivesTheReferencesGrouping) {
  const auto tested = backend();
  for (std::uint64_t seed = 0; seed < 15; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto counts = random_counts(random, 20 + random.below(30), kCountShapes[seed % 5]);
    const std::size_t groups = 2 + random.below(12);
    const GroupList start =
        seed < 5 ? GroupList() : random_groups(random, counts.size(), groups, seed < 10 ? 0 : 40);
    const EntropyOptions options{.groups = groups, .initial = start};
    EXPECT_EQ(search_entropy(counts, options, *tested, ignore_tick).group_of,
              search_entropy(counts, options, *make_reference_backend(), ignore_tick).group_of);
  }
}

TEST(Entropy, LiesBetweenTheGreedyPassAndTheBestWhichTheBoundCovers) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto counts = random_counts(random, 1 + random.below(7), kCountShapes[seed % 5]);
    const std::size_t groups = 1 + random.below(std::min<std::size_t>(counts.size(), 3));
    const EntropyResult result = group_by_entropy(counts, {.groups = groups});
    const long double best = best_possible_entropy(counts, groups);
    expect_complete(result.group_of, groups);
    EXPECT_NEAR(result.entropy_bits,
                static_cast<double>(plain_entropy(counts, result.group_of, groups)), 1e-13);
    EXPECT_GE(result.entropy_bits + 1e-13,
              plain_entropy(counts, plain_greedy(counts, groups), groups));
    EXPECT_LE(result.entropy_bits, best + 1e-13);
    EXPECT_GE(entropy_bound_bits(counts, groups) + 1e-13, best);
    EXPECT_NEAR(result.bound_bits, entropy_bound_bits(counts, groups), 1e-13);
  }
}

TEST(Entropy, LeavesNoImprovingOperationFromAnyStart) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto counts = random_counts(random, 1 + random.below(14), kCountShapes[seed % 5]);
    const std::size_t groups = 1 + random.below(counts.size());
    const GroupList start = seed % 4 == 0
                                ? GroupList()
                                : random_groups(random, counts.size(), groups, 50 * (seed % 4 - 1));
    const EntropyResult result =
        group_by_entropy(counts, {.groups = groups, .tolerance = 0, .initial = start});
    expect_complete(result.group_of, groups);
    EXPECT_LE(best_plain_gain(counts, result.group_of, groups, true), 1e-13);
  }
}

TEST(Entropy, TheGreedyPassEqualsThePlainOne) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const auto counts = random_counts(random, 1 + random.below(400), kCountShapes[seed % 5]);
    const std::size_t groups =
        1 + random.below(seed % 2 == 0 ? counts.size() : 1 + counts.size() / 20);
    ASSERT_EQ(greedy_pass({counts, indices_by_falling_count(counts), 0}, groups).group_of,
              plain_greedy(counts, groups))
        << "seed " << seed;
  }
}

TEST(Entropy, TheGreedyPassGoesOnFromAnyLoads) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const auto counts = random_counts(random, 1 + random.below(400), kCountShapes[seed % 5]);
    CountList loads = random_counts(random, 1 + random.below(40), kCountShapes[seed / 5 % 5]);
    const Counts sorted = {counts, indices_by_falling_count(counts)};
    const GroupList found = greedy_pass(sorted, loads).group_of;
    for (const std::uint32_t word : sorted.heaviest_first) {
      if (counts[word] == 0) break;
      const auto lightest = std::ranges::min_element(loads);
      ASSERT_EQ(found[word], lightest - loads.begin()) << "seed " << seed;
      *lightest += counts[word];
    }
  }
}

TEST(Entropy, MeetsTheBoundOnZipfCountsFromTheGreedyPassAndFromARandomGrouping) {
  const CountList counts = zipf_counts(6000);
  Random random(1);
  for (const std::size_t groups : {2, 3, 40, 1000, 5999}) {
    const GroupList start = random_groups(random, counts.size(), groups);
    for (const auto initial : {std::span<const std::uint32_t>(), std::span(start)}) {
      const EntropyResult result = group_by_entropy(counts, {.groups = groups, .initial = initial});
      EXPECT_LE(result.bound_bits - result.entropy_bits, 1e-9) << groups << " groups";
    }
  }
}

TEST(Entropy, RearrangingLosesNoEntropyAndEmptiesNoGroup) {
  Random random(2);
  for (int trial = 0; trial < 200; ++trial) {
    CountList of_word(2 + random.below(30));
    for (std::uint64_t& count : of_word) count = 1 + random.below(trial % 2 == 0 ? 5 : 1000);
    const std::size_t groups = 1 + random.below(of_word.size());
    const Counts counts = {of_word, indices_by_falling_count(of_word),
                           std::accumulate(of_word.begin(), of_word.end(), std::uint64_t{0})};
    GroupList start = random_groups(random, of_word.size(), groups);
    std::iota(start.begin(), start.begin() + static_cast<std::ptrdiff_t>(groups), 0);
    Assignment assignment = {start, loads_of(of_word, start, groups)};
    for (std::uint64_t turn = 0; turn < 6; ++turn) {
      const double before = entropy_of_loads(assignment.loads, counts.total);
      rearrange(counts, turn, assignment);
      ASSERT_EQ(assignment.loads, loads_of(of_word, assignment.group_of, groups));
      ASSERT_GE(entropy_of_loads(assignment.loads, counts.total), before - 1e-14);
      expect_complete(assignment.group_of, groups);
    }
  }
}

TEST(Entropy, FlatCountsTakeFewScansAtAnySize) {
  for (const std::size_t words : {2'500, 10'000}) {
    CountList counts(words);
    std::iota(counts.begin(), counts.end(), 10'000);
    EXPECT_LE(group_by_entropy(counts, {.groups = words * 2 / 5}).scans, 40) << words;
  }
}

TEST(Entropy, TheBoundGivesHeavyWordsAGroupAloneAndSpreadsWholeTokens) {
  const CountList counts = {100, 3, 1, 1, 1, 1};  // at best 100, 4 and 3
  EXPECT_NEAR(entropy_bound_bits(counts, 3),
              static_cast<double>(plain_entropy({100, 4, 3}, {0, 1, 2}, 3)), 1e-15);
}

// Cutting all but the heavy words into single tokens can only raise the best entropy, and then the
// greedy pass is optimal. So the bound is the least entropy that such a cut allows.
TEST(Entropy, TheBoundIsTheEntropyOfHeavyWordsAndSingleTokens) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    CountList counts(2 + random.below(20));
    for (std::uint64_t& count : counts) count = random.below(1 + (1U << random.below(8)));
    std::ranges::sort(counts, std::greater<>());
    const std::size_t groups = 1 + random.below(counts.size());
    long double least = 100;
    for (std::size_t whole = 0; whole <= groups; ++whole) {
      CountList cut(counts.begin(), counts.begin() + static_cast<std::ptrdiff_t>(whole));
      for (const std::uint64_t count : std::span(counts).subspan(whole))
        cut.resize(cut.size() + count, 1);
      cut.resize(cut.size() + groups, 0);
      least = std::min(least, plain_entropy(cut, plain_greedy(cut, groups), groups));
    }
    EXPECT_NEAR(entropy_bound_bits(counts, groups), static_cast<double>(least), 1e-13) << seed;
  }
}

TEST(Entropy, KeepsAnInitialGroupingThatNothingImproves) {
  const GroupList start = {1, 0, 1, 0, kNoGroup};
  EXPECT_THAT(group_by_entropy(CountList{4, 4, 1, 1, 0}, {.groups = 2, .initial = start}).group_of,
              ElementsAre(1, 0, 1, 0, 0));
}

TEST(Entropy, SpreadsWordsOfCountZeroAndSparesHeavyWords) {
  EXPECT_THAT(group_by_entropy(CountList{90, 1, 1, 0, 0, 0, 0}, {.groups = 3}).group_of,
              ElementsAre(0, 1, 2, 1, 2, 1, 2));
  const EntropyResult unseen = group_by_entropy(CountList(5, 0), {.groups = 3});
  EXPECT_THAT(unseen.group_of, ElementsAre(0, 1, 2, 0, 1));
  EXPECT_EQ(unseen.entropy_bits, 0);
}

TEST(Entropy, IsExactUpToTheLimitOnTheTotal) {
  constexpr std::uint64_t kQuarter = limits::kTotalCount / 4;
  CountList counts = {kQuarter + 2, kQuarter + 1, kQuarter - 1, kQuarter - 2};
  EXPECT_THAT(group_by_entropy(counts, {.groups = 2}).group_of, ElementsAre(0, 1, 1, 0));
  ++counts[0];
  EXPECT_REFUSED(group_by_entropy(counts, {.groups = 2}), "more than the limit");
  EXPECT_REFUSED(group_by_entropy(CountList(2, std::uint64_t{1} << 63), {.groups = 2}),
                 "more than the limit");
}

TEST(Entropy, RefusesOptionsThatDoNotFitGivingBothNumbers) {
  const CountList counts = {1, 2, 3};
  EXPECT_REFUSED(group_by_entropy(counts, {.groups = 4}), "3 words into 4 groups");
  EXPECT_REFUSED(group_by_entropy(counts, {.groups = 0}), "3 words into 0 groups");
  EXPECT_REFUSED(group_by_entropy({}, {.groups = 2}), "0 words into 2 groups");
  EXPECT_REFUSED(group_by_entropy(counts, {.groups = 2, .tolerance = -1}), "tolerance");
  EXPECT_REFUSED(group_by_entropy(counts, {.groups = 2, .initial = GroupList{0, 1}}),
                 "3 words but 2");
  EXPECT_REFUSED(group_by_entropy(counts, {.groups = 2, .initial = GroupList{0, 1, 2}}),
                 "only 2 groups");
}

}  // namespace
}  // namespace divgroup::test
