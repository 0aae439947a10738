// tests/python/test_select.py checks the methods against plain formulas and an LP solver.
#include "divgroup/select.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <set>

#include "paraphrase/edit_distance.hpp"
#include "paraphrase/similarity.hpp"
#include "paraphrase/ssr.hpp"
#include "support/random.hpp"
#include "tests/support/files.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/words.hpp"

namespace divgroup::selection {
namespace {

using testing::ElementsAre;
using Texts = std::vector<std::string>;

constexpr SelectMethod kAllMethods[] = {SelectMethod::kDips, SelectMethod::kDpp,
                                        SelectMethod::kSsr};

Sequence random_sequence(Random& random, std::size_t length, std::size_t vocabulary) {
  Sequence sequence(length);
  for (std::uint32_t& token : sequence) token = random.below(vocabulary);
  return sequence;
}

TEST(Select, DipsGivesTheWorkedValue) {
  const Selection result =
      Selector().select("a b c", Texts{"a b c", "a b d", "c e", "a b"}, {.k = 2});
  EXPECT_THAT(result.selected, ElementsAre(0, 1));
  EXPECT_NEAR(result.score, 1.460286, 1e-6);
}

TEST(Select, DppReportsTheEigenvalueThatItRepaired) {
  const Selection result =
      Selector().select("a b", Texts{"a", "b", "a b"}, {.method = SelectMethod::kDpp, .k = 2});
  EXPECT_NEAR(*result.smallest_eigenvalue, -0.060660, 1e-6);
  // The repair adds most to the diagonal of "a b". Then "a" and "b" tie.
  EXPECT_THAT(result.selected, ElementsAre(2, 0));
}

TEST(Select, DppTakesAZeroKernelForTheIdentity) {
  const Selection result =
      Selector().select("z", Texts{"a", "b", "a b"}, {.method = SelectMethod::kDpp, .k = 2});
  EXPECT_THAT(result.selected, ElementsAre(0, 1));
  EXPECT_EQ(result.score, 0);
}

TEST(Select, SsrFindsTheMiddleOfEachCluster) {
  const double points[] = {0, 1, 2, 10, 11, 12};
  Table distances(6, 6);
  for (std::size_t i = 0; i < 6; ++i) {
    for (std::size_t j = 0; j < 6; ++j) distances[i][j] = std::abs(points[i] - points[j]);
  }
  const Selection result = select_by_ssr(distances, 2);
  EXPECT_THAT(result.selected, ElementsAre(1, 4));
  EXPECT_EQ(result.score, 4);
  EXPECT_NEAR(*result.relaxed_cost, 4, 1e-4);
  EXPECT_TRUE(result.converged);
}

TEST(Select, IndicesAreTheCallersWithDuplicates) {
  const Texts texts = {"a b", " a\tb ", "c", "a b", "a c", "c"};
  for (const SelectMethod method : kAllMethods) {
    const Selection all = Selector().select("a c", texts, {.method = method, .k = 5});
    EXPECT_THAT(all.selected, ElementsAre(0, 2, 4));
    const Selection two = Selector().select("a c", texts, {.method = method, .k = 2});
    Selection expected =
        Selector().select("a c", Texts{"a b", "c", "a c"}, {.method = method, .k = 2});
    for (std::uint32_t& pick : expected.selected) pick *= 2;
    EXPECT_EQ(two.selected, expected.selected);
    EXPECT_TRUE(Selector().select("a", Texts{}, {.method = method, .k = 1}).selected.empty());
  }
}

// Three tokens make for equal rows, kernels of low rank, and ties everywhere.
TEST(Select, PicksKDifferentCandidatesOnDegenerateInput) {
  Random random(0);
  for (int trial = 0; trial < 120; ++trial) {
    std::vector<Sequence> candidates(1 + random.below(20));
    for (Sequence& one : candidates) one = random_sequence(random, 1 + random.below(4), 3);
    const std::size_t different = std::set(candidates.begin(), candidates.end()).size();
    const SelectOptions options = {.method = kAllMethods[trial % 3],
                                   .k = 1 + random.below(different),
                                   .sample = trial % 6 == 1};
    const Selection result = Selector().select(random_sequence(random, 2, 5), candidates, options);
    std::set<Sequence> picked;
    for (const std::uint32_t pick : result.selected) picked.insert(candidates.at(pick));
    EXPECT_EQ(picked.size(), options.k) << trial;
    EXPECT_TRUE(std::isfinite(result.score)) << trial;
  }
}

std::size_t plain_levenshtein(const Sequence& x, const Sequence& y) {
  std::vector<std::size_t> row(y.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const std::uint32_t token : x) {
    const std::vector<std::size_t> above = row;
    ++row[0];
    for (std::size_t j = 0; j < y.size(); ++j) {
      row[j + 1] = std::min({above[j] + (token == y[j] ? 0 : 1), above[j + 1] + 1, row[j] + 1});
    }
  }
  return row.back();
}

TEST(Select, EditDistanceIsThePlainOneAcrossBlocks) {
  Random random(1);
  Problem problem = {{}, {}, std::vector<std::uint32_t>(3)};
  for (const std::size_t length : {64, 1, 129, 63, 2, 200, 65, 128, 7}) {
    problem.candidates.push_back(random_sequence(random, length, 3));
  }
  const Table closeness = edit_closeness(problem);
  for (std::size_t i = 0; i < closeness.rows(); ++i) {
    for (std::size_t j = 0; j < closeness.rows(); ++j) {
      const Sequence& x = problem.candidates[i];
      const Sequence& y = problem.candidates[j];
      EXPECT_EQ(closeness[i][j], 1 - static_cast<double>(plain_levenshtein(x, y)) /
                                         static_cast<double>(x.size() + y.size()));
    }
  }
}

TEST(Select, TheDefaultSimilarityIgnoresLengths) {
  const Vectors vectors(std::vector<float>{5, 0, 8, 6, -5, 0}, 2);
  const Problem problem = {{}, {}, {0, 1, 2, kNoWord}};
  const Similarity gaussian(problem, vectors, {});
  EXPECT_NEAR(gaussian.of_tokens(0, 1), std::exp(-0.4), 1e-8);
  EXPECT_EQ(gaussian.of_tokens(0, 3), 0);
  EXPECT_EQ(gaussian.of_tokens(3, 3), 1);
  const Similarity cosine(problem, vectors, {.similarity = TokenSimilarity::kCosine});
  EXPECT_NEAR(cosine.of_tokens(0, 1), 0.8, 1e-8);
  EXPECT_EQ(cosine.of_tokens(0, 2), 0);
  const Similarity raw(problem, vectors, {.similarity = TokenSimilarity::kRawGaussian, .sigma = 3});
  EXPECT_NEAR(raw.of_tokens(0, 1), std::exp(-45.0 / 9), 1e-8);
}

double plain_best_matches(const Similarity& similarity, Sequence from, const Sequence& to) {
  std::ranges::sort(from);
  double sum = 0;
  for (const std::uint32_t a : from) {
    double best = 0;
    for (const std::uint32_t b : to) best = std::max(best, similarity.of_tokens(a, b));
    sum += best;
  }
  return sum / static_cast<double>(from.size());
}

TEST(Select, EveryInstructionSetGivesThePlainSimilarities) {
  Random random(2);
  for (const std::size_t dimensions : {1, 8, 21}) {
    constexpr std::uint32_t kTokens = 75;
    std::vector<float> values(kTokens * dimensions);
    for (float& value : values) value = static_cast<float>(random.uniform() - 0.4);
    const Vectors vectors(values, dimensions);
    Problem problem = {random_sequence(random, 5, 10), {}, Sequence(kTokens)};
    std::iota(problem.rows.begin(), problem.rows.end(), 0);
    problem.rows[3] = problem.rows[70] = kNoWord;
    problem.rows[40] = 41;
    for (std::size_t length = 1; length < 16; ++length) {
      problem.candidates.push_back(random_sequence(random, length, kTokens));
    }
    for (const cpu::Kernels* kernels : cpu::supported_kernels()) {
      for (const TokenSimilarity kind :
           {TokenSimilarity::kGaussian, TokenSimilarity::kCosine, TokenSimilarity::kRawGaussian}) {
        const Similarity similarity(problem, vectors, {.similarity = kind, .sigma = 0.7}, *kernels);
        std::vector<double> between;
        std::vector<double> to_source;
        for (const Sequence& from : problem.candidates) {
          to_source.push_back(plain_best_matches(similarity, from, problem.source));
          for (const Sequence& to : problem.candidates) {
            between.push_back(plain_best_matches(similarity, from, to));
          }
        }
        EXPECT_EQ(similarity.to_source(), to_source) << kernels->name;
        EXPECT_TRUE(std::ranges::equal(similarity.between_candidates().values(), between))
            << kernels->name;
      }
    }
  }
}

TEST(Select, ThreadsGiveThePlainSimilaritiesOfManyTokens) {
  Random random(3);
  constexpr std::uint32_t kTokens = 1100;
  constexpr std::size_t kDimensions = 120;
  std::vector<float> values(kTokens * kDimensions);
  for (float& value : values) value = static_cast<float>(random.uniform() - 0.4);
  Problem problem = {{0}, std::vector<Sequence>(150), Sequence(kTokens)};
  std::iota(problem.rows.begin(), problem.rows.end(), 0);
  problem.rows[500] = kNoWord;
  for (Sequence& candidate : problem.candidates) candidate = random_sequence(random, 9, kTokens);
  const Similarity similarity(problem, Vectors(values, kDimensions), {});
  const Table between = similarity.between_candidates({.threads = 3});
  for (std::size_t i = 0; i < between.rows(); i += 17) {
    for (std::size_t j = 0; j < between.rows(); ++j) {
      ASSERT_EQ(between[i][j],
                plain_best_matches(similarity, problem.candidates[i], problem.candidates[j]));
    }
  }
}

TEST(Select, VectorsFindTheSynonym) {
  const Selector selector(WordVectors{test::word_list({"big", "green", "large"}),
                                      Vectors(std::vector<float>{5, 0, 0, 5, 5, 1}, 2)});
  const std::vector<Texts> candidates = {{"green", "house"}, {"large", "house"}};
  const Selection result = selector.select(Texts{"big", "house"}, candidates, {.k = 1});
  EXPECT_THAT(result.selected, ElementsAre(1));
  EXPECT_EQ(result.tokens_without_vectors, 1);
}

TEST(Select, RefusesWhatItCannotUse) {
  const Selector selector;
  EXPECT_REFUSED(selector.select("a", Texts{"a"}, {}), "k must be");
  EXPECT_REFUSED(selector.select("a", Texts{"a"}, {.k = 1, .sigma = 0}), "sigma must be");
  EXPECT_REFUSED(selector.select("a", Texts{"a"}, {.k = 1, .dips = {.d1 = -1}}), "dips.d1 must be");
  EXPECT_REFUSED(selector.select("a", Texts{"a", " "}, {.k = 1}), "candidates[1] has no tokens");
  EXPECT_REFUSED(selector.select("a", Texts(501, "a"), {.method = SelectMethod::kSsr, .k = 1}),
                 "limit of 500 for ssr");
  std::vector<Sequence> long_ones(100, Sequence(limits::kSequenceTokens));
  EXPECT_REFUSED(selector.select(Sequence{1}, long_ones, {.k = 1}), "limit of 100000 tokens");
  long_ones[1].push_back(0);
  EXPECT_REFUSED(selector.select(Sequence{1}, long_ones, {.k = 1}), "candidates[1] passes");
  EXPECT_REFUSED(greedy_map(std::vector<double>(5), 2, 1), "not a kernel");
}

TEST(Select, ALinesSampleDependsOnNeitherThreadsNorOtherLines) {
  std::string lines;
  for (int line = 0; line < 40; ++line) {
    lines += R"({"source": "a b c d", "candidates": ["a", "b", "c", "d", "a b", "c d", "d a"]})"
             "\n";
  }
  test::TemporaryFolder folder;
  const auto run = [&](std::string_view input, unsigned threads) {
    OutputFile file(folder / "out");
    select_lines(Selector(), folder.write("in", input), file,
                 {.method = SelectMethod::kDpp, .k = 3, .sample = true}, {.threads = threads});
    file.commit();
    return test::read_file(folder / "out");
  };
  const std::string alone = run(lines.substr(0, lines.find('\n')), 1);
  EXPECT_THAT(alone, testing::StartsWith(R"({"selected": [)"));
  std::string expected;
  for (int line = 0; line < 40; ++line) expected += alone;
  EXPECT_EQ(run(lines, 3), expected);
}

}  // namespace
}  // namespace divgroup::selection
