#include <gmock/gmock.h>

#include <algorithm>
#include <bit>

#include "grouping/entropy/many_columns/column_loads.hpp"
#include "grouping/entropy/many_columns/conditional.hpp"
#include "tests/grouping/entropy/many_columns/tables.hpp"
#include "tests/support/refusal.hpp"

namespace divgroup::test {
namespace {

TEST(ColumnCosts, ATokensCostIsWithinItsStatedError) {
  Random random(1);
  for (int trial = 0; trial < 20'000; ++trial) {
    const auto load = static_cast<long double>(random.below(std::uint64_t{1} << random.below(52)));
    const auto near_the_series_end = static_cast<std::uint64_t>(load * kSeriesRatio);
    const auto count = static_cast<long double>(
        1 + (trial % 4 == 0 ? near_the_series_end - std::min<std::uint64_t>(near_the_series_end, 1)
                            : random.below(std::uint64_t{1} << random.below(52))));
    const long double spread = load == 0 ? 0 : load / count * log1pl(count / load);
    EXPECT_NEAR(token_cost(static_cast<double>(count), static_cast<double>(load)),
                static_cast<double>(logl(load + count) + spread - 1), kTokenCostError)
        << count << " on " << load;
  }
}

TEST(ColumnCosts, EachDeltaIsThatOfAFullRecomputation) {
  Random random(2);
  constexpr std::size_t kWords = 30;
  constexpr std::size_t kGroups = 5;
  for (const CountShape shape : kCountShapes) {
    const CountTable table = random_table(random, kWords, 4, shape);
    const std::vector<std::uint32_t> group_of = random_groups(random, kWords, kGroups, 30);
    ColumnLoads loads(table.weights(), kGroups);
    for (std::size_t word = 0; word < kWords; ++word) {
      if (group_of[word] != kNoGroup) loads.add(table.row(word), group_of[word]);
    }
    const long double before = plain_objective(table, group_of, kGroups);
    const auto error_of = [&](std::size_t word) {
      return cost_error(table.row(word), loads.view()) + 1e-12;
    };
    // A cost leaves out a nat for each token.
    const auto tokens_of = [&](std::size_t word) {
      return cost_error(table.row(word), loads.view()) / kTokenCostError;
    };
    const auto rise_with = [&](std::size_t word, std::uint32_t group, std::size_t other,
                               std::uint32_t others_group) {
      std::vector<std::uint32_t> changed = group_of;
      changed[other] = others_group;
      changed[word] = group;
      return static_cast<double>(plain_objective(table, changed, kGroups) - before);
    };
    for (std::size_t word = 0; word < kWords; ++word) {
      const CountRow row = table.row(word);
      const std::uint32_t own = group_of[word];
      for (std::uint32_t group = 0; group < kGroups; ++group) {
        if (group == own) continue;
        const double saved = own == kNoGroup ? -tokens_of(word) : loads.cost_of_member(row, own);
        EXPECT_NEAR(loads.cost_to_add(row, group) - saved, rise_with(word, group, word, group),
                    2 * error_of(word))
            << "add or move";
      }
      if (own == kNoGroup) continue;
      EXPECT_NEAR(-loads.cost_of_member(row, own) - tokens_of(word),
                  rise_with(word, kNoGroup, word, kNoGroup), error_of(word))
          << "remove";
      for (std::size_t other = 0; other < kWords; ++other) {
        const std::uint32_t group = group_of[other];
        if (group == own || group == kNoGroup) continue;
        EXPECT_NEAR(loads.cost_to_exchange(row, own, table.row(other), group),
                    rise_with(word, group, other, own), 2 * (error_of(word) + error_of(other)))
            << "exchange";
      }
    }
  }
}

double best_by_brute_force(const CountTable& table, std::size_t groups, std::size_t per_word) {
  std::vector<unsigned> sets;
  for (unsigned set = 0; set < 1U << groups; ++set) {
    if (static_cast<std::size_t>(std::popcount(set)) == per_word) sets.push_back(set);
  }
  double best = 0;
  std::vector<std::uint32_t> group_of;
  const auto groupings = static_cast<std::size_t>(std::pow(sets.size(), table.size()));
  for (std::size_t grouping = 0; grouping < groupings; ++grouping) {
    group_of.clear();
    for (std::size_t word = 0, rest = grouping; word < table.size(); ++word, rest /= sets.size()) {
      for (unsigned set = sets[rest % sets.size()]; set != 0; set &= set - 1)
        group_of.push_back(static_cast<std::uint32_t>(std::countr_zero(set)));
    }
    best = std::max(best, plain_conditional_bits(table, group_of, groups));
  }
  return best;
}

TEST(ColumnBound, NoGroupingBeatsItAndSomeMeetIt) {
  Random random(3);
  int met = 0;
  for (int trial = 0; trial < 60; ++trial) {
    const std::size_t groups = 2 + random.below(3);
    const std::size_t per_word = 1 + random.below(groups);
    const CountTable table = random_table(random, 4, 1 + random.below(3), kCountShapes[trial % 5]);
    const double best = best_by_brute_force(table, groups, per_word);
    const double bound = conditional_bound_bits(table, groups, per_word);
    EXPECT_GE(bound, best - 1e-12) << "trial " << trial;
    met += bound < best + 1e-12 && best < std::log2(groups) - 0.01 ? 1 : 0;
  }
  EXPECT_GE(met, 10);
}

TEST(CountTables, RowsAreSortedAndAddedUp) {
  const CountTable table({{2, 1}, {0, 4}, {2, 2}, {1, 0}, {1, 7}}, {4, 4, 5}, {1, 1, 1});
  EXPECT_THAT(std::vector(table.row(0).begin(), table.row(0).end()),
              testing::ElementsAre(Term{0, 4}, Term{2, 3}));
  EXPECT_THAT(table.row_sums(), testing::ElementsAre(7, 0, 7));
  EXPECT_EQ(table, CountTable::dense(std::vector<std::uint64_t>{4, 0, 3, 0, 0, 0, 0, 7, 0}, 3));
  EXPECT_REFUSED(CountTable({{3, 1}}, {1}, {1, 1}), "column");
  EXPECT_REFUSED(CountTable({{0, 1}}, {1}, {0}), "weight");
  EXPECT_REFUSED(ColumnLoads(std::vector<double>(1 << 16, 1), 1 << 16), "pass the limit");
}

}  // namespace
}  // namespace divgroup::test
