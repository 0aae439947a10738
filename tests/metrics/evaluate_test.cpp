#include "divgroup/evaluate.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "metrics/distinct_keys.hpp"
#include "support/random.hpp"
#include "tests/support/files.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/words.hpp"

namespace divgroup::test {
namespace {

using testing::ElementsAre;
using Ids = std::vector<std::uint32_t>;

TEST(JoinCounts, KeepsTheGroupingsOrderAndAppendsUnknownWords) {
  const CountedGrouping joined =
      join_counts(Grouping(word_list({"a", "b", "c"}), Ids{1, 0, 1}),
                  Vocabulary(word_list({"y", "c", "x", "a"}), {9, 7, 5, 3}));
  EXPECT_EQ(joined.words, word_list({"a", "b", "c", "y", "x"}));
  EXPECT_THAT(joined.counts, ElementsAre(3, 0, 7, 9, 5));
  EXPECT_THAT(joined.group_of, ElementsAre(1, 0, 1, kNoGroup, kNoGroup));
  EXPECT_EQ(joined.unknown_tokens, 14U);
}

TEST(Balance, GivesLoadsSizesEntropyAndTheBound) {
  const std::vector<std::uint64_t> counts = {2, 1, 1, 0};
  const Balance balance = evaluate_balance(counts, Ids{0, 0, 1, 0}, 2);
  EXPECT_THAT(balance.loads, ElementsAre(3, 1));
  EXPECT_THAT(balance.sizes, ElementsAre(3, 1));
  EXPECT_NEAR(balance.entropy_bits, 2 - 0.75 * std::log2(3), 1e-15);
  EXPECT_DOUBLE_EQ(balance.bound_bits, 1);
  EXPECT_REFUSED(evaluate_balance(counts, Ids{0, 0, 1, kNoGroup}, 2), "no group");
}

TEST(MeanIntraDistance, AveragesPairsThenGroupsWithTwoVectors) {
  // Group 0 has distances 1, 2 and 1; group 1 has 0; group 2 has one vector; the last has no group.
  const Vectors vectors(std::vector<float>{1, 0, 3, 3, 0, 2, 0, 0, -5, 0, 1, 1, 1, 2, 0, 0, 7, 1},
                        2);
  EXPECT_NEAR(*mean_intra_distance(vectors, Ids{0, 1, 0, 0, 0, 1, 2, 2, kNoGroup}, 3),
              (4.0 / 3 + 0) / 2, 1e-8);
  EXPECT_FALSE(mean_intra_distance(vectors, Ids{0, 1, 2, 0, 3, 4, 5, 0, 6}, 7));
  EXPECT_REFUSED(mean_intra_distance(vectors, Ids{0, 1}, 2), "9 words but 2");
}

// The example of the paper's introduction: grouping similar words makes two sentences one.
TEST(CorpusEvaluation, CountsWhatStaysDistinct) {
  TemporaryFolder folder;
  const std::vector corpus = {folder.write("corpus", "you ask me\n\nshe tells me\nyou ask me")};
  const WordList words = word_list({"you", "she", "me", "ask", "tells"});

  const CorpusEvaluation similar = evaluate_corpus({words, {0, 0, 0, 1, 1}}, corpus);
  EXPECT_EQ(similar.sentences, (Distinct{2, 1}));
  EXPECT_EQ(similar.trigrams, (Distinct{2, 1}));
  EXPECT_EQ(similar.bigrams, (Distinct{4, 2}));
  EXPECT_EQ(similar.vocabulary, count_words(corpus));

  const CorpusEvaluation diverse = evaluate_corpus({words, {0, 1, 1, 1, 0}}, corpus);
  EXPECT_EQ(diverse.sentences, (Distinct{2, 2}));
  EXPECT_EQ(diverse.bigrams, (Distinct{4, 3}));
  EXPECT_EQ(diverse.unknown_tokens, 0);
}

TEST(CorpusEvaluation, KnowsALineWhereverChunksCutIt) {
  const std::string a(999, 'a');
  std::string line;
  for (int token = 0; token < 1500; ++token) line += a + " ";
  TemporaryFolder folder;
  const std::vector corpus = {
      folder.write("corpus", line + "b\n" + line + "b\n" + line + "c\nb " + line)};
  EXPECT_EQ(evaluate_corpus({word_list({a, "b", "c"}), {0, 1, 1}}, corpus).sentences,
            (Distinct{3, 2}));
}

TEST(DistinctKeys, CountsAsAnOrderedSetDoes) {
  Random random(3);
  const auto id = [&] { return static_cast<std::uint32_t>(random.below(25)); };
  DistinctKeys<3> keys;
  std::set<DistinctKeys<3>::Key> plain;
  for (std::size_t size = 0; size < 300; size += 3) {
    std::vector<DistinctKeys<3>::Key> batch(size);
    for (auto& key : batch) key = {id(), id(), id()};
    if (size % 50 == 30) batch.emplace_back();
    keys.add(batch);
    plain.insert(batch.begin(), batch.end());
    ASSERT_EQ(keys.count(), plain.size());
  }
}

TEST(CorpusEvaluation, UnknownWordsShareOneId) {
  TemporaryFolder folder;
  const CorpusEvaluation result = evaluate_corpus(
      {word_list({"a"}), {0}}, {folder.write("1", "a x"), folder.write("2", "a y\nx")});
  EXPECT_EQ(result.unknown_tokens, 3);
  EXPECT_EQ(result.bigrams, (Distinct{2, 1}));
  EXPECT_EQ(result.trigrams, (Distinct{0, 0}));
  EXPECT_EQ(result.sentences, (Distinct{3, 2}));
}

TEST(Evaluate, AddsUpCountsCorporaAndLines) {
  TemporaryFolder folder;
  const Grouping grouping(word_list({"a", "b", "c"}), Ids{0, 1, 1});
  const Vocabulary counts(word_list({"c", "x"}), {2, 1});
  int calls = 0;
  const Evaluation result =
      evaluate(grouping, {.counts = &counts,
                          .corpora = {folder.write("corpus", "a b\n")},
                          .lines = [&](std::string& lines) { return lines = "a c", ++calls <= 2; },
                          .scan = true});
  EXPECT_THAT(result.joined.counts, ElementsAre(3, 1, 4, 1));
  EXPECT_THAT(result.balance.loads, ElementsAre(3, 5));
  EXPECT_EQ(result.corpus.value_or(CorpusEvaluation()).sentences, (Distinct{2, 1}));
  EXPECT_THAT(result.report.json(), testing::HasSubstr("\"group_load\": {\n    \"min\": 3,"));
  EXPECT_THAT(result.report.json(), testing::HasSubstr("\"operation\": \"move\""));
}

TEST(Evaluate, ClaimsNoMoreThanItKnows) {
  const Grouping grouping(word_list({"a", "b"}), Ids{0, 1});
  const auto verdict = [&](std::uint64_t known, std::uint64_t unknown) {
    const Vocabulary counts(word_list({"a", "b", "x"}), {known, known, unknown});
    const Report report = evaluate(grouping, {.counts = &counts}).report;
    return std::ranges::find(report.lines, "upper bound", &Report::Line::label)->text;
  };
  EXPECT_EQ(verdict(1, 0), "1.000000 bits (met: optimal)");
  EXPECT_EQ(verdict(1, 5), "1.000000 bits (met: optimal for the known tokens)");
  EXPECT_EQ(verdict(0, 5), "0.000000 bits (no token is in a group)");
}

}  // namespace
}  // namespace divgroup::test
