#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "backend/cpu/cpu_backend.hpp"
#include "data/group_sizes.hpp"
#include "divgroup/group.hpp"
#include "grouping/entropy/many_columns/column_search.hpp"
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
      return make_sieve_chooser(loads, *kernels);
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
  const CountRow row = {&light, 1};
  const auto answers = [&](const ChooserMaker& make) {
    const auto chooser = make(loads);
    chooser->begin_row(row, 0);
    std::vector<std::uint32_t> groups;
    chooser->cheapest(std::vector<std::uint32_t>{0, 1}, 5, groups);
    std::vector<Offer> offers;
    chooser->affordable(loads.cost_to_add(row, groups[4]), 70, offers);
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
    return make_tile_chooser(loads, cpu::chosen_kernels(),
                             {screening_by(*screen).list, {batch, batch % 3 > 0}});
  };
  expect_the_plain_choices(screened, 10, 150, 130);
}

// With many tiles the lists are short, and runs and ties use them up.
TEST(ColumnSearch, ShortListsAndRunsChooseAsThePlainLoop) {
  Random random(11);
  for (int trial = 0; trial < 15; ++trial) {
    const std::size_t groups = 600 + random.below(500);
    const CountTable table = table_with_runs(random, 2000, kCountShapes[trial % 5]);
    const std::size_t per_word = trial % 4 == 3 ? 2 : 1;
    std::vector<std::uint32_t> start;
    if (trial % 7 == 6) start = random_sets(random, table.size(), groups, per_word);
    const ColumnOptions options = {
        .groups = groups, .per_word = per_word, .effort = trial % 3 == 0, .initial = start};
    const auto screen = make_cpu_backend(1 + trial % 2, cpu::chosen_kernels());
    const auto screened = [&](const ColumnLoads& loads) {
      return make_tile_chooser(loads, cpu::chosen_kernels(),
                               {screening_by(*screen).list, {2U + trial, trial % 3 > 0}});
    };
    ASSERT_EQ(search_columns(table, options, screened, ignore_tick).group_of,
              search_columns(table, options, make_plain_chooser, ignore_tick).group_of)
        << "trial " << trial;
  }
}

TEST_P(EveryBackend, AScreenedSearchStopsWhenItIsCancelled) {
  Random random(12);
  const CountTable table = table_with_runs(random, 200, CountShape::kZipf);
  const auto screen = backend();
  const auto screened = [&](const ColumnLoads& loads) {
    return make_tile_chooser(loads, cpu::chosen_kernels(), {screening_by(*screen).list, {1, true}});
  };
  const auto cancel_later = [](std::uint64_t done, std::uint64_t /*total*/) {
    if (done > 0) throw Cancelled();
  };
  EXPECT_THROW(search_columns(table, {.groups = 100}, screened, cancel_later), Cancelled);
}

/// The padding's tiles are left out, and are the last.
std::vector<TileCost> tiles_by_cost(const ColumnLoads& loads, CountRow row) {
  std::vector<TileCost> tiles;
  for (std::uint32_t group = 0; group < loads.groups(); ++group) {
    const TileCost own = {loads.cost_to_add(row, group), group / std::uint32_t{kTileGroups}};
    if (group % kTileGroups == 0) tiles.push_back(own);
    if (own.beats(tiles.back())) tiles.back() = own;
  }
  std::ranges::stable_sort(tiles, {}, &TileCost::cost);
  return tiles;
}

TEST_P(EveryBackend, AScreenListsTheBestTilesAsTheLoadsChange) {
  Random random(5);
  for (const CountShape shape : kCountShapes) {
    const std::size_t groups = shape == CountShape::kZipf ? 8300 : 1 + random.below(300);
    const CountTable table = random_table(random, groups > 300 ? 2 : 20, 5, shape, 100);
    std::vector<CountRow> rows;
    std::vector<std::uint32_t> starts = {0};
    for (std::size_t word = 0; word < table.size(); ++word) {
      if (table.row(word).empty()) continue;
      rows.push_back(table.row(word));
      const std::size_t most = divide_up(groups, kTileGroups * ListFormat::kBlockTiles);
      starts.push_back(starts.back() + (word == 0 ? most : 1 + random.below(most)));
    }
    ColumnLoads loads(table.weights(), groups);
    const auto screen = backend();
    std::vector<std::pair<CountRow, std::uint32_t>> added;
    for (int round = 0; round < 3; ++round) {
      std::vector<LoadChange> changes;
      std::vector<Term> terms;
      for (std::size_t change = 0; change < std::min<std::size_t>(2 * groups, 99); ++change) {
        const bool removes = change % 3 == 2;
        if (!removes) added.emplace_back(rows[random.below(rows.size())], random.below(groups));
        std::swap(added.back(), added[removes ? random.below(added.size()) : added.size() - 1]);
        const auto [row, group] = added.back();
        removes ? loads.remove(row, group) : loads.add(row, group);
        if (removes) added.pop_back();
        changes.push_back({group, static_cast<std::uint32_t>(terms.size())});
        for (const auto [column, count] : row) terms.push_back({column, removes ? -count : count});
        terms.emplace_back();
      }
      int calls = 0;
      const TileCostTask task = {loads.view(), rows,  starts,          round == 0,
                                 changes,      terms, [&] { ++calls; }};
      std::vector<ListWord> lists(task.list_words());
      screen->least_tile_costs(task, lists);
      EXPECT_EQ(calls, 1);
      for (std::size_t row = 0; row < rows.size(); ++row) {
        const std::vector<TileCost> expected = tiles_by_cost(loads, rows[row]);
        const ListWord* list = &lists[task.format().words_in(starts[row])];
        for (std::size_t rank = 0; rank < std::min(task.listed_tiles(row), expected.size());
             ++rank) {
          const TileCost entry = task.format().read(list, rank);
          ASSERT_EQ(entry.tile, expected[rank].tile);
          ASSERT_EQ(entry.cost, expected[rank - rank % ListFormat::kBlockTiles].cost);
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

TEST(ColumnSearch, DifferentRowsAreCountedNearly) {
  std::vector<std::uint64_t> counts(6000);
  for (std::size_t at = 0; at < counts.size(); ++at) counts[at] = at % 2000;
  EXPECT_THAT(estimate_different_rows(CountTable::dense(counts, 2)),
              testing::AllOf(testing::Gt(940), testing::Le(1000)));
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
