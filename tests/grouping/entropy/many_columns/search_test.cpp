#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "backend/reference/reference_backend.hpp"
#include "data/group_sizes.hpp"
#include "divgroup/group.hpp"
#include "grouping/entropy/many_columns/column_search.hpp"
#include "grouping/entropy/many_columns/shared_terms.hpp"
#include "tests/grouping/entropy/many_columns/tables.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/refusal.hpp"

namespace divgroup::test {
namespace {

/// K different groups for most words, and none for the rest.
std::vector<std::uint32_t> random_sets(Random& random, std::size_t words, std::size_t groups,
                                       std::size_t per_word) {
  std::vector<std::uint32_t> group_of;
  for (std::size_t word = 0; word < words; ++word) {
    const bool is_new = random.below(10) == 0;
    for (const std::uint32_t group : random_start(random, groups, per_word))
      group_of.push_back(is_new ? kNoGroup : group);
  }
  return group_of;
}

/// Every other trial starts from a random grouping, so that rows are removed too.
void expect_the_plain_choices(const ChooserMaker& make_chooser, int trials, std::size_t words,
                              std::size_t most_groups, std::size_t most_columns = 5) {
  Random random(4);
  for (int trial = 0; trial < trials; ++trial) {
    const std::size_t groups = 1 + random.below(most_groups);
    const std::size_t per_word = 1 + random.below(std::min<std::size_t>(groups, trial % 3 * 4 + 1));
    const CountTable table = random_table(random, words, 1 + random.below(most_columns),
                                          kCountShapes[trial % 5], trial % 4 == 0 ? 100 : 50);
    std::vector<std::uint32_t> start;
    if (trial % 2 == 1) start = random_sets(random, words, groups, per_word);
    const ColumnOptions options = {
        .groups = groups, .per_word = per_word, .effort = 1, .initial = start};
    ASSERT_EQ(search_columns(table, options, make_chooser, ignore_tick).group_of,
              search_columns(table, options, make_plain_chooser, ignore_tick).group_of)
        << "trial " << trial << ": " << per_word << " of " << groups;
  }
}

TEST(ColumnSearch, TheSieveChoosesAsThePlainLoopOnEveryInstructionSet) {
  for (const cpu::Kernels* kernels : cpu::supported_kernels()) {
    SCOPED_TRACE(kernels->name);
    const auto sieve = [&](const ColumnLoads& loads) {
      return make_sieve_chooser(loads, *kernels, make_tile_chooser(loads, *kernels));
    };
    expect_the_plain_choices(sieve, 30, 900, 90);
    expect_the_plain_choices(sieve, 5, 3000, 300);
  }
}

TEST(ColumnSearch, TheOrderOfLoadsChoosesAsThePlainLoopInOneColumn) {
  expect_the_plain_choices(make_lightest_chooser, 60, 700, 90, /*most_columns=*/1);
}

TEST(ColumnSearch, TheOrderOfLoadsAllowsForCostsThatRoundAlike) {
  Random random(10);
  const std::vector<double> weights = {1};
  ColumnLoads loads(weights, 70);
  for (std::uint32_t group = 0; group < 70; ++group) {
    const Term heavy = {0, (std::uint64_t{1} << 50) + random.below(40)};
    loads.add({&heavy, 1}, group);
  }
  const Term light = {0, 3};
  const std::vector<CountRow> rows = {{&light, 1}};
  const auto answers = [&](const ChooserMaker& make) {
    const auto chooser = make(loads);
    chooser->announce(rows);
    chooser->begin_row(0);
    std::vector<std::uint32_t> groups;
    chooser->cheapest(std::vector<std::uint32_t>{0, 1}, 5, groups);
    std::vector<Offer> offers;
    chooser->affordable(loads.cost_to_add(rows[0], groups[4]), 70, offers);
    for (const Offer& offer : offers) groups.push_back(offer.group);
    return groups;
  };
  EXPECT_EQ(answers(make_lightest_chooser), answers(make_plain_chooser));
}

TEST_P(EveryBackend, AScreenedSearchChoosesAsThePlainLoop) {
  const auto screen = backend();
  std::size_t batch = 0;
  const auto screened = [&](const ColumnLoads& loads) {
    batch = (batch + 37) % 100 + 1;
    return make_tile_chooser(loads, cpu::chosen_kernels(), screen.get(), batch);
  };
  expect_the_plain_choices(screened, 10, 150, 130);
}

TEST_P(EveryBackend, AScreenGivesEachTilesLeastCostAsTheLoadsChange) {
  Random random(5);
  for (const CountShape shape : kCountShapes) {
    const std::size_t groups = 1 + random.below(300);
    const CountTable table = random_table(random, 40, 5, shape, 100);
    std::vector<CountRow> rows;
    for (std::size_t word = 0; word < table.size(); ++word) {
      if (!table.row(word).empty()) rows.push_back(table.row(word));
    }
    ColumnLoads loads(table.weights(), groups);
    const std::size_t tiles = loads.view().stride / kTileGroups;
    const auto screen = backend();
    SharedTerms shared;
    for (int round = 0; round < 3; ++round) {
      std::vector<std::uint32_t> cells;
      for (std::size_t change = 0; change < 2 * groups; ++change) {
        const CountRow row = rows[random.below(rows.size())];
        const auto group = static_cast<std::uint32_t>(random.below(groups));
        loads.add(row, group);
        for (const Term& term : row)
          cells.push_back(static_cast<std::uint32_t>(term.column * loads.view().stride + group));
      }
      std::vector<double> least(rows.size() * tiles);
      screen->least_tile_costs({loads.view(), shared.of(rows), round == 0, cells}, least);
      for (std::size_t row = 0; row < rows.size(); ++row) {
        for (std::size_t first = 0; first < groups; first += kTileGroups) {
          double expected = INFINITY;
          for (std::size_t group = first; group < std::min(first + kTileGroups, groups); ++group) {
            expected =
                std::min(expected, loads.cost_to_add(rows[row], static_cast<std::uint32_t>(group)));
          }
          ASSERT_EQ(least[row * tiles + first / kTileGroups], expected);
        }
      }
    }
  }
}

GroupResult group_table(const CountTable& table, GroupOptions options,
                        const Execution& execution = {}) {
  options.balance_each = true;
  return group({.counts = table.row_sums(), .table = &table}, options, execution);
}

std::size_t count_sets(const GroupResult& result) {
  std::set<std::set<std::uint32_t>> sets;
  for (auto at = result.group_of.begin(); at != result.group_of.end();) {
    const auto begin = std::exchange(at, at + static_cast<std::ptrdiff_t>(result.per_word));
    EXPECT_EQ(sets.emplace(begin, at).first->size(), result.per_word);
  }
  return sets.size();
}

TEST(ColumnSearch, ResultsAreCompleteAndMeasuredRightWithPinsAndStarts) {
  Random random(6);
  for (int trial = 0; trial < 60; ++trial) {
    const std::size_t per_word = 1 + random.below(3);
    const std::size_t pins = random.below(3);
    const std::size_t groups = (pins + 1) * per_word + random.below(8);
    const std::size_t words = groups + random.below(60);
    const CountTable table = random_table(random, words, 1 + trial % 4, kCountShapes[trial % 5]);
    GroupOptions options = {
        .groups = groups, .pinned = random_start(random, words, pins), .per_word = per_word};
    if (trial % 3 == 0) options.initial = random_sets(random, words, groups, per_word);
    SCOPED_TRACE(trial);
    const GroupResult result = group_table(table, options);
    EXPECT_EQ(result.group_of,
              group_table(table, options, {.device = Device::kReference}).group_of);
    count_sets(result);
    const std::vector<std::uint32_t> sizes = sizes_of(result.group_of, groups);
    EXPECT_THAT(sizes, testing::Each(testing::Gt(0)));
    for (std::size_t at = 0; at < pins * per_word; ++at) {
      EXPECT_EQ(result.group_of[options.pinned[at / per_word] * per_word + at % per_word], at);
      EXPECT_EQ(sizes[at], 1);
    }
    EXPECT_NEAR(result.conditional_entropy_bits.value_or(-1),
                plain_conditional_bits(table, result.group_of, groups), 1e-11);
    EXPECT_NEAR(
        result.entropy_bits,
        plain_conditional_bits(CountTable::dense(table.row_sums(), 1), result.group_of, groups),
        1e-11);
  }
}

TEST(ColumnSearch, ManyGroupsGiveTheSameBytesOnTheReference) {
  Random random(7);
  for (const std::size_t columns : {3, 1}) {
    const CountTable table =
        random_table(random, 2500, columns, columns == 1 ? CountShape::kHuge : CountShape::kZipf);
    const GroupOptions options = {.groups = kMostUnscreenedGroups + 9, .effort = 1, .per_word = 2};
    EXPECT_EQ(group_table(table, options, {.device = Device::kCpu, .threads = 3}).group_of,
              group_table(table, options, {.device = Device::kReference}).group_of);
  }
}

TEST(ColumnSearch, EachSourceIsEvenWhereTheSumAloneIsNot) {
  const CountTable table = CountTable::dense(std::vector<std::uint64_t>{5, 0, 0, 5, 5, 0, 0, 5}, 2);
  EXPECT_EQ(plain_conditional_bits(table, group({table.row_sums()}, {.groups = 2}).group_of, 2), 0);
  const GroupResult result = group_table(table, {.groups = 2});
  EXPECT_EQ(result.conditional_entropy_bits, 1);
  EXPECT_EQ(result.conditional_bound_bits, 1);
}

TEST(ColumnSearch, OneSourceAndOneGroupAWordIsPlainEntropy) {
  Random random(8);
  const std::vector<std::uint64_t> counts = random_counts(random, 500, CountShape::kCutOff);
  EXPECT_EQ(group_table(CountTable::dense(counts, 1), {.groups = 37, .per_word = 1}).group_of,
            group_by_entropy(counts, {.groups = 37}).group_of);
}

TEST(ColumnSearch, AnExchangeMendsWhatThePassLeaves) {
  const std::vector<std::uint64_t> counts = {3, 3, 3, 3, 2, 2, 2, 2, 2, 2};
  const CountTable table = CountTable::dense(counts, 2);
  EXPECT_LT(group_table(table, {.groups = 2, .effort = 0}).conditional_entropy_bits, 0.99);
  EXPECT_EQ(group_table(table, {.groups = 2}).conditional_entropy_bits, 1);
}

TEST(ColumnSearch, AStartIsNeverMadeWorse) {
  Random random(9);
  for (const CountShape shape : kCountShapes) {
    const CountTable table = random_table(random, 200, 3, shape);
    const GroupResult first = group_table(table, {.groups = 17, .per_word = 3});
    const GroupResult again =
        group_table(table, {.groups = 17, .initial = first.group_of, .per_word = 3});
    EXPECT_GE(again.conditional_entropy_bits, first.conditional_entropy_bits);
  }
}

// Where K divides C, the cheapest groups alone would give only C / K different sets.
TEST(ColumnSearch, NearlyAllWordsGetASetOfTheirOwn) {
  std::vector<std::uint64_t> zipf(4000);
  for (std::size_t word = 0; word < 3000; ++word) zipf[word] = 3000 / (word + 1) + 1;
  for (const auto& counts : {zipf, std::vector<std::uint64_t>(4000, 7)}) {
    const GroupResult result = group({counts}, {.groups = 64, .per_word = 8});
    EXPECT_GT(count_sets(result), 3960);
    EXPECT_NEAR(result.entropy_bits, result.bound_bits, 1e-7);
  }
}

TEST(ColumnSearch, RefusesWhatDoesNotFit) {
  const std::vector<std::uint64_t> counts = {4, 3, 2, 1};
  EXPECT_REFUSED(group({counts}, {.groups = 2, .per_word = 3}), "per_word");
  EXPECT_REFUSED(group({counts}, {.groups = 2, .per_word = 0}), "per_word");
  EXPECT_REFUSED(group({counts}, {.method = Method::kRandom, .groups = 3, .per_word = 2}),
                 "per_word does not work with the random method");
  EXPECT_REFUSED(group({counts}, {.method = Method::kContext, .groups = 2}), "neighbours");
  EXPECT_REFUSED(
      group({counts}, {.groups = 3, .initial = std::vector<std::uint32_t>(8, 1), .per_word = 2}),
      "group 1 twice");
}

}  // namespace
}  // namespace divgroup::test
