#include "divgroup/vocabulary.hpp"

#include <gmock/gmock.h>

#include "divgroup/grouping.hpp"
#include "divgroup/limits.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/words.hpp"

namespace divgroup::test {
namespace {

TEST(Vocabulary, PartsAddUpExactlyPast32Bits) {
  const std::vector parts = {Vocabulary(word_list({"z", "b", "never"}), {1, 4'000'000'000, 0}),
                             Vocabulary(word_list({"b", "a"}), {4'000'000'001, 1})};
  EXPECT_EQ(entries_of(merge(parts)),
            (Entries{{"b", 8'000'000'001}, {"a", 1}, {"z", 1}, {"never", 0}}));
  EXPECT_REFUSED(merge(std::vector(2, Vocabulary(word_list({"a"}), {limits::kTotalCount}))),
                 "limit");
}

TEST(Vocabulary, PruningKeepsTheOrder) {
  const Vocabulary vocabulary(word_list({"a", "b", "c", "d"}), {2, 1, 5, 2});
  EXPECT_EQ(entries_of(prune(vocabulary, {.min_count = 2})),
            (Entries{{"a", 2}, {"c", 5}, {"d", 2}}));
  EXPECT_EQ(entries_of(prune(vocabulary, {.max_words = 2})), (Entries{{"a", 2}, {"c", 5}}));
  EXPECT_EQ(prune(vocabulary, {}), vocabulary);
}

TEST(WordList, FindsTheFirstOccurrence) {
  EXPECT_THAT(word_list({"a", "", "b", "a"}).find_all(word_list({"b", "a", "ab", ""})),
              testing::ElementsAre(2, 0, kNoWord, 1));
}

TEST(WordList, RefusesEndsThatDoNotFitItsBytes) {
  EXPECT_EQ(WordList("abc", {1, 3}), word_list({"a", "bc"}));
  EXPECT_REFUSED(WordList("abc", {2, 1, 3}), "must not fall");
  EXPECT_REFUSED(WordList("abc", {1, 4}), "must end with the bytes");
}

TEST(Grouping, KeepsItsIds) {
  EXPECT_EQ(Grouping(word_list({"a", "b", "c"}), {1, 0, 1}).groups(), 2);
  EXPECT_EQ(Grouping(word_list({"a", "b", "c"}), {7, 1, 7}).groups(), 8);
  EXPECT_EQ(Grouping(word_list({"a", "b", "c"}), {kNoGroup, 3, kNoGroup}),
            Grouping(word_list({"a", "b", "c"}), {4, 3, 4}));
  EXPECT_REFUSED(Grouping(word_list({"a"}), {1 << 30}), "number the groups from 0");
  EXPECT_REFUSED(Grouping(word_list({"a"}), {0, 0}), "1 words but 2");
}

}  // namespace
}  // namespace divgroup::test
