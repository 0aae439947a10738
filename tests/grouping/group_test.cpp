#include "divgroup/group.hpp"

#include <gmock/gmock.h>

#include <string>

#include "data/group_sizes.hpp"
#include "divgroup/entropy.hpp"
#include "divgroup/evaluate.hpp"
#include "divgroup/names.hpp"
#include "grouping/methods.hpp"
#include "tests/support/generators.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/words.hpp"

namespace divgroup::test {
namespace {

using testing::ElementsAre;
using Ids = std::vector<std::uint32_t>;

class Group : public testing::Test {
 protected:
  GroupResult run(const GroupOptions& options) {
    return group({counts, &vectors, &words, needs_neighbours(options.method) ? &table : nullptr},
                 options);
  }

  /// Five codes, with 4, 1, 3, 2 and 2 words.
  WordList words = word_list(
      {"cat", "the", "kit", "night", "cot", "knight", "not", "coat", "see", "so", "lamb", "lime"});
  std::vector<std::uint64_t> counts = {9, 40, 3, 7, 1, 1, 12, 2, 5, 5, 1, 0};
  Random random{1};
  Vectors vectors{random_matrix(random, 12, 4, VectorShape::kSpread), 4};
  CountTable table{
      {{0, 9}, {1, 40}, {0, 3}, {1, 7}, {0, 1}, {1, 1}, {0, 12}, {1, 2}, {0, 5}, {1, 5}, {0, 1}},
      {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 11},
      {1, 1},
      CountTable::Kind::kNeighbours};
};

TEST_F(Group, TakesTheGroupsAndSizesFromMetaphoneByDefault) {
  for (const auto& [name, method] : named_choices<Method>())
    EXPECT_EQ(run({.method = method}).groups, 5);
  for (const Method method : {Method::kRandom, Method::kDistance}) {
    EXPECT_THAT(sizes_of(run({.method = method}).group_of, 5), ElementsAre(4, 1, 3, 2, 2));
    EXPECT_THAT(sizes_of(run({.method = method, .groups = 5}).group_of, 5),
                ElementsAre(3, 3, 2, 2, 2));
  }
}

// A seed must give these ids on every platform and in every release.
TEST_F(Group, FixedSeedsGiveTheRecordedGroups) {
  std::vector<std::string> results;
  for (const auto& [name, method] : named_choices<Method>()) {
    if (needs_neighbours(method)) continue;  // it draws nothing
    std::string& digits = results.emplace_back();
    for (const std::uint64_t seed : {0, 2021}) {
      for (const std::uint32_t id : run({.method = method, .seed = seed}).group_of)
        digits += std::to_string(id);
      if (seed == 0) digits += ' ';
    }
  }
  EXPECT_THAT(results, ElementsAre("203334124423 203334124423", "240034022301 404200223031",
                                   "203324124433 203324124433", "022324410003 342140032002",
                                   "423340123133 432434210341", "004242241231 021424223430"));
}

TEST_F(Group, PinnedWordsGetTheFirstGroupsToThemselves) {
  const Ids pinned = {11, 4};
  for (const auto& [name, method] : named_choices<Method>()) {
    const GroupResult result = run({.method = method, .groups = 5, .pinned = pinned});
    EXPECT_EQ(result.group_of[11], 0);
    EXPECT_EQ(result.group_of[4], 1);
    EXPECT_THAT(sizes_of(result.group_of, 5),
                ElementsAre(1, 1, testing::Gt(0), testing::Gt(0), testing::Gt(0)));
    EXPECT_EQ(result.entropy_bits, entropy_bits(counts, result.group_of, 5));
    const std::vector<std::uint64_t> best_loads = {0, 1, 40, 23, 22};
    EXPECT_NEAR(result.bound_bits, entropy_bits(best_loads, Ids{0, 1, 2, 3, 4}, 5), 1e-14);
  }
  EXPECT_EQ(run({.pinned = Ids{1}}).groups, 5);  // "the" had a code to itself
}

TEST_F(Group, StartingFromItsOwnResultChangesNothingPinsIncluded) {
  const Ids pinned = {4};
  const GroupResult first = run({.groups = 4, .pinned = pinned});
  EXPECT_EQ(run({.groups = 4, .pinned = pinned, .initial = first.group_of}).group_of,
            first.group_of);
}

TEST_F(Group, RefusesWhatDoesNotFit) {
  EXPECT_REFUSED(group({counts}), "give the number of groups");
  EXPECT_REFUSED(group({counts}, {.method = Method::kDistance, .groups = 2}), "needs word vectors");
  EXPECT_REFUSED(group({std::span(counts).first(3), &vectors}, {.groups = 2}),
                 "3 counts but 12 vectors");
  EXPECT_REFUSED(run({.method = Method::kRandom, .initial = Ids(12)}), "initial does not work");
  EXPECT_REFUSED(run({.groups = 2, .pinned = Ids{0, 1}}), "2 pinned words need more than 2 groups");
  EXPECT_REFUSED(run({.pinned = Ids{3, 3}}), "pinned twice");
  EXPECT_REFUSED(run({.pinned = Ids{12}}), "only 12 words");
  for (const auto& [name, method] : named_choices<Method>())
    EXPECT_REFUSED(run({.method = method, .groups = 13}), "12 words into 13 groups");
}

TEST_F(Group, OnlyTheDistanceMethodTakesAMetric) {
  const Ids euclidean =
      run({.method = Method::kDistance, .groups = 4, .metric = Metric::kEuclidean}).group_of;
  EXPECT_EQ(euclidean, group_by_distance(vectors, {.groups = 4, .metric = Metric::kEuclidean}));
  EXPECT_NE(euclidean, run({.method = Method::kDistance, .groups = 4}).group_of);
  for (const auto& [name, method] : named_choices<Method>()) {
    if (method == Method::kDistance) continue;
    EXPECT_REFUSED(run({.method = method, .metric = Metric::kEuclidean}),
                   "goes with `.method = Method::kDistance`");
  }
}

TEST_F(Group, RefusesAnOptionThatWouldDoNothing) {
  EXPECT_REFUSED(run({.entropy_slack = 0.1}), "entropy_slack does not work");
  EXPECT_REFUSED(run({.effort = 9}), "effort does not work");
  EXPECT_REFUSED(run({.method = Method::kRandom, .tolerance = 0.1}), "tolerance does not work");
  EXPECT_REFUSED(run({.balance_each = true}), "needs the counts by source");
  const CountTable sources = CountTable::dense(counts, 1);
  EXPECT_REFUSED(group({counts, &vectors, &words, &sources}, {.method = Method::kDiverse}),
                 "balance_each does not work");
  EXPECT_EQ(run({.effort = 9, .per_word = 2}).per_word, 2);
}

TEST_F(Group, AMethodWithoutAnEntryIsRefused) {
  const auto next = static_cast<Method>(named_choices<Method>().size());
  EXPECT_REFUSED(run({.method = next, .groups = 3}), "no method");
}

TEST_F(Group, ReturnsTheScansAndTheDistanceThatWereMeasured) {
  const Ids start(counts.size(), 0);
  const std::size_t scans = group_by_entropy(counts, {.groups = 3, .initial = start}).scans;
  ASSERT_GT(scans, 0U);
  EXPECT_EQ(run({.groups = 3, .initial = start}).scans, scans);
  EXPECT_EQ(run({.method = Method::kDiverse, .groups = 3, .initial = start}).scans, scans);
  for (const auto& [name, method] : named_choices<Method>()) {
    const GroupResult result = run({.method = method, .groups = 4, .pinned = Ids{1}});
    EXPECT_EQ(result.mean_intra_distance, mean_intra_distance(vectors, result.group_of, 4)) << name;
  }
  EXPECT_EQ(group({counts}, {.groups = 3}).mean_intra_distance, std::nullopt);
}

TEST_F(Group, AnErrorNamesAnOptionInEachCallersTerms) {
  try {
    check_group_options({.entropy_slack = 1}, false, false);
    FAIL();
  } catch (const OptionError& error) {
    EXPECT_STREQ(error.what(),
                 "entropy_slack does not work with the entropy method; it goes with `.method = "
                 "Method::kDiverse`");
    EXPECT_THAT(error.message(Terms::kFlags),
                testing::MatchesRegex("--entropy-slack .*`--method diverse`"));
    EXPECT_THAT(error.message(Terms::kKeywords),
                testing::MatchesRegex("entropy_slack .*`method=\"diverse\"`"));
  }
}

}  // namespace
}  // namespace divgroup::test
