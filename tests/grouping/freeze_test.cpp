#include <gmock/gmock.h>

#include "data/group_sizes.hpp"
#include "divgroup/group.hpp"
#include "divgroup/show.hpp"
#include "divgroup/sweep.hpp"
#include "divgroup/tabulate.hpp"
#include "tests/grouping/entropy/many_columns/tables.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/words.hpp"

namespace divgroup::test {
namespace {

TEST(Freeze, OldWordsStayAndNewOnesFillTheOpenGroups) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    SCOPED_TRACE(trial);
    const std::size_t per_word = 1 + random.below(3);
    const std::size_t old_groups = per_word + random.below(10);
    const std::size_t old_words = old_groups + random.below(20);
    const std::size_t new_words = random.below(15);
    std::size_t groups = old_groups + random.below(new_words + 1) * (trial % 2);
    const std::vector<std::uint32_t> old =
        group({random_counts(random, old_words, CountShape::kZipf)},
              {.groups = old_groups, .per_word = per_word})
            .group_of;
    std::vector<std::uint32_t> start = old;
    start.resize((old_words + new_words) * per_word, kNoGroup);
    const CountTable table =
        random_table(random, old_words + new_words, 2, kCountShapes[trial % 5]);
    const GroupInput input = {.counts = table.row_sums(),
                              .table = trial % 3 == 0 ? &table : nullptr};
    GroupOptions options = {
        .groups = groups, .initial = start, .per_word = per_word, .freeze = true};
    const std::vector<std::uint32_t> sizes = sizes_of(old, groups);
    const std::size_t open = groups - std::ranges::count(sizes, 1);
    if (new_words > 0 && open < per_word) {
      const std::size_t enough = groups + per_word - open;
      EXPECT_REFUSED(group(input, options), "groups to " + std::to_string(enough) + " or more");
      options.groups = groups = enough;
      if (groups > table.size()) continue;
    }

    const GroupResult grown = group(input, options);
    EXPECT_EQ(grown.group_of, group(input, options, {.device = Device::kReference}).group_of);
    EXPECT_TRUE(std::equal(old.begin(), old.end(), grown.group_of.begin()));
    EXPECT_EQ(Grouping(WordList::numerals(table.size()), grown.group_of, per_word).groups(),
              groups);
    for (std::size_t word = old_words; word < table.size(); ++word) {
      const auto taken = std::ranges::count_if(
          std::span(grown.group_of).subspan(word * per_word, per_word),
          [&](auto group) { return group >= old_groups || sizes[group] != 1; });
      EXPECT_EQ(taken, per_word);
    }
    EXPECT_NEAR(grown.entropy_bits,
                plain_conditional_bits(CountTable::dense(input.counts, 1), grown.group_of, groups),
                1e-11);
    EXPECT_EQ(grown.fresh_entropy_bits,
              group(input, {.groups = groups, .per_word = per_word}).entropy_bits);
  }
}

TEST(Freeze, TheStartsWordsComeFirst) {
  const Grouping start(word_list({"gone", "b", "a"}), {0, 1, 1});
  const Vocabulary counted(word_list({"a", "new", "b"}), {5, 3, 1});
  GroupOptions options = {.freeze = true};
  EXPECT_REFUSED(start_from(start, counted.words(), options), "put_first()");
  const Vocabulary all = put_first(start.words(), {counted, {}}).vocabulary;
  EXPECT_EQ(entries_of(all), (Entries{{"gone", 0}, {"b", 1}, {"a", 5}, {"new", 3}}));
  EXPECT_EQ(tabulate({counted}, {.prune = {.min_count = 2}, .first = &start.words()}).vocabulary,
            all);
  start_from(start, all.words(), options);
  const Grouping grown(all.words(), group({all.counts()}, options).group_of);
  EXPECT_EQ(show(grown, {.words = {"new"}, .counts = &all}).lines.back().text,
            "3 words, 9 tokens: a (5) new (3) b (1)");
}

TEST(KeepEntropy, AllOfItTakesAGroupForEachWordThatOccurs) {
  const std::vector<std::uint64_t> counts = {7, 0, 3, 3, 1, 0};
  EXPECT_EQ(group({counts}, {.keep_entropy = 1}).groups, 4);
  EXPECT_EQ(group({counts}, {.keep_entropy = 0}).groups, 1);
  EXPECT_EQ(sweep(counts, {.keep_entropy = 1}).rows.at(0).entropy_share, 1);
  EXPECT_EQ(sweep(std::vector<std::uint64_t>{0}).rows.at(0).entropy_share, 1);
}

}  // namespace
}  // namespace divgroup::test
