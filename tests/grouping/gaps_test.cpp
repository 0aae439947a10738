#include "grouping/gaps.hpp"

#include <gmock/gmock.h>

#include "divgroup/encode.hpp"
#include "divgroup/evaluate.hpp"
#include "divgroup/group.hpp"
#include "divgroup/show.hpp"
#include "tests/grouping/entropy/many_columns/tables.hpp"
#include "tests/support/generators.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/words.hpp"

namespace divgroup::test {
namespace {

/// Two words in each of some sets of groups, with gaps between the ids.
Grouping grouping_with_gaps(Random& random, std::size_t per_word) {
  std::vector<std::uint32_t> ids;
  std::uint32_t next = 0;
  for (std::size_t sets = per_word + random.below(5); sets > 0; --sets) {
    std::vector<std::uint32_t> set(per_word);
    for (std::uint32_t& id : set) id = next += 1 + static_cast<std::uint32_t>(random.below(5));
    for (int copy = 0; copy < 2; ++copy) ids.insert(ids.end(), set.begin(), set.end());
  }
  return {WordList::numerals(ids.size() / per_word), ids, per_word};
}

TEST(Gaps, AStartKeepsThemUnlessNewWordsFillThemUnderFreeze) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    SCOPED_TRACE(trial);
    const std::size_t per_word = 1 + random.below(2);
    const Grouping start = grouping_with_gaps(random, per_word);
    const std::size_t new_words = random.below(8);
    const WordList words = WordList::numerals(start.size() + new_words);
    const CountTable table = random_table(random, words.size(), 2, kCountShapes[trial % 5]);
    const Vectors vectors(random_matrix(random, words.size(), 4, VectorShape::kSpread), 4);
    const bool is_diverse = per_word == 1 && trial % 3 == 0;
    const GroupInput input = {table.row_sums(), &vectors, &words,
                              trial % 3 == 1 ? &table : nullptr};
    GroupOptions options = {.method = is_diverse ? Method::kDiverse : Method::kEntropy,
                            .freeze = trial % 2 == 0};
    if (options.freeze) options.groups = start.groups() + random.below(new_words + 1);
    start_from(start, words, options);

    const GroupResult result = group(input, options);
    EXPECT_EQ(result.group_of, group(input, options, {.device = Device::kReference}).group_of);
    EXPECT_EQ(Grouping(words, result.group_of, per_word).groups(), options.groups);
    EXPECT_EQ(result.groups, options.groups);
    EXPECT_LE(result.entropy_bits, result.bound_bits + 1e-12);
    const std::vector<std::uint32_t> before = gaps_of(start.group_of(), result.groups);
    const std::vector<std::uint32_t> after = gaps_of(result.group_of, result.groups);
    if (options.freeze) {
      EXPECT_TRUE(std::ranges::equal(start.group_of(),
                                     std::span(result.group_of).first(start.group_of().size())));
      EXPECT_EQ(after.size(), before.size() - std::min(before.size(), new_words * per_word));
    } else {
      EXPECT_EQ(after, before);
    }
  }
}

TEST(Gaps, APinOrAGivenNumberOfGroupsFillsThem) {
  const Grouping start(word_list({"a", "b", "c"}), {1, 2, 2});
  const auto regroup = [&](const WordList& words, GroupOptions options) {
    start_from(start, words, options);
    return group({std::vector<std::uint64_t>(words.size(), 1)}, options).group_of;
  };
  EXPECT_THAT(regroup(start.words(), {}), testing::ElementsAre(1, 2, 2));
  EXPECT_THAT(regroup(start.words(), {.groups = 3}), testing::UnorderedElementsAre(0, 1, 2));
  const WordList padded = word_list({"a", "b", "c", "<pad>"});
  EXPECT_THAT(regroup(padded, {.pinned = {{3}}}), testing::ElementsAre(1, 2, 2, 0));
  EXPECT_THAT(regroup(padded, {.pinned = {{3}}, .freeze = true}), testing::ElementsAre(1, 2, 2, 0));
  EXPECT_REFUSED(regroup(word_list({"a"}), {}), "more than the 1 words can fill; give freeze");
}

TEST(Gaps, EveryUserOfAGroupingAllowsForThem) {
  const Grouping grouping(word_list({"a", "b"}), {40, 7});
  const Encoder encoder(grouping);
  EXPECT_THAT(encoder.encode("a b new"), testing::ElementsAre(40, 7, 41));
  EXPECT_THAT(encoder.encode("c d e f g h", UnknownWords::kHash),
              testing::Each(testing::AnyOf(7, 40)));
  EXPECT_EQ(show(grouping, {.groups = {3}}).lines.back().text, "0 words");

  const Evaluation evaluation = evaluate(grouping, {.scan = true});
  EXPECT_EQ(evaluation.balance.entropy_bits, 1);
  EXPECT_EQ(evaluation.balance.bound_bits, 1);
  EXPECT_EQ(evaluation.scan, ScanResult());
  EXPECT_THAT(evaluation.report.json(), testing::HasSubstr("\"empty_groups\": 39"));

  const std::vector<std::uint32_t> ids(20, 1);
  const std::string page = html_report(evaluate({WordList::numerals(20), ids}, {}), "");
  EXPECT_THAT(page, testing::HasSubstr(">16+<"));
}

}  // namespace
}  // namespace divgroup::test
