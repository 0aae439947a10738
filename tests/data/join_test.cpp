#include "data/join.hpp"

#include <gmock/gmock.h>

#include <string>

#include "divgroup/vectors.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/words.hpp"

namespace divgroup::test {
namespace {

TEST(Join, NamesRowsByIdOrElseInOrder) {
  EXPECT_TRUE(name_rows(word_list({"2", "0", "1"}), 3).is_numerals());
  EXPECT_EQ(name_rows(word_list({"2", "0", "</s>"}), 5), WordList::numerals(5));
  EXPECT_EQ(name_rows(word_list({"b", "0", "a"}), 3), word_list({"b", "0", "a"}));
  EXPECT_EQ(name_rows(word_list({"7", "9"}), 2), word_list({"7", "9"}));
  EXPECT_REFUSED(name_rows(word_list({"9", "7"}), 2), "which word each row belongs to");
  EXPECT_REFUSED(name_rows(word_list({"1", "0", "</s>"}), 3), "which word each row belongs to");
  EXPECT_REFUSED(name_rows(word_list({"9", "7"}), 8), "token id 9 is past the 8 vectors");
  EXPECT_REFUSED(name_rows(word_list({"a"}), 2), "1 tokens but 2 vectors");
  EXPECT_REFUSED(vectors_for(word_list({"2", "1"}), {WordList::numerals(2), {}}),
                 "may not go by id");
}

TEST(Join, TakesTheFirstRowOfARepeatedWordAndSaysSo) {
  const WordList row_words = word_list({"a", "", "b", "a", "a"});
  const WordList words = distinct_names(row_words);
  EXPECT_EQ(words, word_list({"a", "b"}));
  std::string noted;
  Execution execution;
  execution.on_note = [&](std::string_view, std::string_view text) { noted = text; };
  EXPECT_EQ(
      join_vectors(words, row_words, Vectors(std::vector<float>{1, 2, 3, 4, 5}, 1), execution),
      Vectors(std::vector<float>{1, 3}, 1));
  EXPECT_EQ(noted, "1, each with its first vector");
  EXPECT_EQ(row_words.index_of("b", "first"), 2);
  EXPECT_REFUSED(row_words.index_of("a", "first"), "rows 0 and 3");
}

}  // namespace
}  // namespace divgroup::test
