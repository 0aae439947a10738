#include <gmock/gmock.h>

#include <map>

#include "divgroup/group.hpp"
#include "divgroup/tabulate.hpp"
#include "support/random.hpp"
#include "tests/support/files.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/words.hpp"

namespace divgroup::test {
namespace {

/// The edge of a line is "".
using PairCounts = std::map<std::pair<std::string, std::string>, std::uint64_t>;

PairCounts pairs_of(const Vocabulary& vocabulary) {
  const auto spelt = [&](std::uint32_t word) {
    return std::string(word == kLineEdge ? "" : vocabulary.words()[word]);
  };
  PairCounts pairs;
  for (const auto& [left, right, count] : vocabulary.neighbours())
    pairs[{spelt(left), spelt(right)}] = count;
  return pairs;
}

Vocabulary with_neighbours(std::string_view text) {
  NeighbourCounter counter;
  counter.add(text);
  return counter.vocabulary();
}

/// Appends the text's pairs to `pairs`.
std::string random_lines(Random& random, std::size_t lines, std::size_t longest,
                         PairCounts& pairs) {
  std::string text;
  for (; lines > 0; --lines) {
    std::string last;
    for (std::uint64_t left = random.below(longest); left > 0; --left) {
      const std::string word = std::to_string(random.below(1 + random.below(200)));
      ++pairs[{std::exchange(last, word), word}];
      text += word + ' ';
    }
    if (!last.empty()) ++pairs[{last, ""}];
    text += '\n';
  }
  return text;
}

TEST(Neighbours, AreThePairsWithinLinesThatSpanChunks) {
  Random random(1);
  PairCounts expected;
  std::string text = random_lines(random, 2000, 10, expected);
  text += random_lines(random, 3, 300'000, expected);
  TemporaryFolder folder;
  for (const unsigned threads : {1, 3}) {
    const Vocabulary counted = count_neighbours({folder.write("text", text)}, {.threads = threads});
    EXPECT_EQ(pairs_of(counted), expected);
    EXPECT_EQ(entries_of(counted), entries_of(count_words({folder / "text"})));
    EXPECT_EQ(counted, with_neighbours(text));
  }
}

TEST(Neighbours, ShardsInAnyOrderGiveTheWhole) {
  Random random(2);
  PairCounts unused;
  std::string whole;
  std::vector<Vocabulary> shards;
  for (const std::size_t lines : {300, 0, 1, 50, 120}) {
    const std::string text = random_lines(random, lines, 12, unused);
    whole += text;
    shards.push_back(with_neighbours(text));
  }
  const TabulateOptions options = {.neighbours = true, .prune = {.min_count = 2}};
  const Tabulated expected = tabulate({with_neighbours(whole)}, options);
  for (int trial = 0; trial < 5; ++trial) {
    random.shuffle(shards);
    EXPECT_EQ(merge(shards), with_neighbours(whole));
    EXPECT_EQ(tabulate(shards, options).table, expected.table);
  }
}

TEST(Neighbours, TokenIdsCountAsTheirNumerals) {
  TokenIdCounter counter(/*neighbours=*/true);
  counter.add(std::vector<std::uint32_t>{4, 1, 4});
  counter.add({});
  counter.add(std::vector<std::uint32_t>{1});
  EXPECT_EQ(counter.vocabulary(), by_token_id(with_neighbours("4 1 4\n\n1")));
  EXPECT_EQ(entries_of(counter.vocabulary()),
            (Entries{{"0", 0}, {"1", 2}, {"2", 0}, {"3", 0}, {"4", 2}}));
}

TEST(Neighbours, WordsThatShareThemAreParted) {
  const auto [vocabulary, table] =
      tabulate({with_neighbours("x a\nx c\nb y\nd y\n")}, {.neighbours = true});
  ASSERT_TRUE(table);
  const std::vector<std::uint32_t> group_of =
      group({.counts = vocabulary.counts(), .table = &*table},
            {.method = Method::kContext, .groups = 2})
          .group_of;
  const auto group_of_word = [&](const char* word) {
    return group_of[vocabulary.words().index_of(word, "")];
  };
  EXPECT_NE(group_of_word("a"), group_of_word("c"));
  EXPECT_NE(group_of_word("b"), group_of_word("d"));
}

TEST(Sources, EachIsAColumnAndNoneMayBeEmpty) {
  const Vocabulary first(word_list({"a", "b"}), {1, 5});
  const Vocabulary second(word_list({"c", "a"}), {2, 3});
  const auto [sum, table] = tabulate({first, second}, {.balance_each = true});
  EXPECT_EQ(entries_of(sum), (Entries{{"b", 5}, {"a", 4}, {"c", 2}}));
  EXPECT_EQ(table, CountTable::dense(std::vector<std::uint64_t>{5, 0, 1, 3, 0, 2}, 2));
  EXPECT_REFUSED(tabulate({first, {}}, {.balance_each = true}), "at index 1 is empty");
  EXPECT_REFUSED(tabulate({first}, {.neighbours = true}), "needs the words' neighbours");
}

}  // namespace
}  // namespace divgroup::test
