#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "divgroup/evaluate.hpp"
#include "metrics/decoder.hpp"
#include "support/random.hpp"
#include "tests/support/files.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/words.hpp"

namespace divgroup::test {
namespace {

using WordIds = std::vector<std::uint32_t>;

/// Interpolated Kneser-Ney by its definition. The last of the `words` is the edge of a line.
struct PlainKneserNey {
  std::uint32_t words;
  std::map<std::pair<std::uint32_t, std::uint32_t>, double> counts = {};

  [[nodiscard]] double chance(std::uint32_t left, std::uint32_t right) const {
    double tokens = 0;
    double after = 0;
    double before = 0;
    std::set<std::uint32_t> seen;
    for (const auto& [pair, count] : counts) {
      tokens += pair.first == left ? count : 0;
      after += pair.first == left ? 1 : 0;
      before += pair.second == right ? 1 : 0;
      seen.insert(pair.second);
    }
    const double lower =
        (std::max(before - 0.75, 0.0) + 0.75 * static_cast<double>(seen.size()) / words) /
        static_cast<double>(counts.size());
    if (tokens == 0) return lower;
    const double own = counts.contains({left, right}) ? counts.at({left, right}) - 0.75 : 0;
    return (own + 0.75 * after * lower) / tokens;
  }

  [[nodiscard]] double nats(std::span<const std::uint32_t> line) const {
    double sum = 0;
    std::uint32_t last = words - 1;
    for (const std::uint32_t word : line) sum -= std::log(chance(std::exchange(last, word), word));
    return sum - std::log(chance(last, words - 1));
  }

  /// Over every line with the same sets, given its first `fixed` words.
  [[nodiscard]] double least_nats(WordIds line, const WordIds& set_of,
                                  std::size_t fixed = 0) const {
    if (fixed == line.size()) return nats(line);
    double least = INFINITY;
    for (std::uint32_t word = 0; word < set_of.size(); ++word) {
      if (set_of[word] != set_of[line[fixed]]) continue;
      line[fixed] = word;
      least = std::min(least, least_nats(line, set_of, fixed + 1));
    }
    return least;
  }
};

TEST(Recovery, TheDecoderFindsWhatExhaustiveSearchFinds) {
  Random random(1);
  constexpr std::uint32_t kWords = 9;
  const auto some_word = [&] {
    return static_cast<std::uint32_t>(random.below(1 + random.below(kWords)));
  };
  for (int trial = 0; trial < 40; ++trial) {
    PlainKneserNey plain = {kWords + 1};
    for (std::uint64_t lines = 1 + random.below(12); lines > 0; --lines) {
      std::uint32_t last = kWords;
      for (std::uint64_t left = 1 + random.below(6); left > 0; --left) {
        const std::uint32_t word = some_word();
        ++plain.counts[{std::exchange(last, word), word}];
      }
      ++plain.counts[{last, kWords}];
    }
    std::vector<NeighbourPair> pairs;
    pairs.reserve(plain.counts.size());
    for (const auto& [pair, count] : plain.counts)
      pairs.push_back({pair.first, pair.second, static_cast<std::uint64_t>(count)});
    double all = 0;
    for (std::uint32_t word = 0; word <= kWords; ++word) all += plain.chance(0, word);
    ASSERT_NEAR(all, 1, 1e-12);

    WordIds set_of = {0, 0, 0, 0, 1, 1, 1, 2, 3};
    random.shuffle(set_of);
    WordIds line(1 + random.below(4));
    std::ranges::generate(line, some_word);
    const BigramModel model(pairs, set_of);
    BeamDecoder decoder(model, 4);
    const std::span<const std::uint32_t> found = decoder.recover(line);
    for (std::size_t at = 0; at < line.size(); ++at) EXPECT_EQ(set_of[found[at]], set_of[line[at]]);
    EXPECT_NEAR(plain.nats(found), plain.least_nats(line, set_of), 1e-5) << "trial " << trial;
  }
}

TEST(Recovery, ALineInPartsGivesTheSameWordsAndFewAreHeldBack) {
  constexpr std::uint32_t kWords = 40;
  Random random(3);
  std::vector<NeighbourPair> pairs;
  WordIds set_of;
  for (std::uint32_t first = 0; first <= kWords; ++first) {
    if (first < kWords) set_of.push_back(first % 2);
    for (std::uint32_t second = 0; second <= kWords; ++second) {
      if (random.below(3) == 0) pairs.push_back({first, second, 1 + random.below(50)});
    }
  }
  const BigramModel model(pairs, set_of);
  BeamDecoder decoder(model, 8);
  WordIds line(3000);
  for (std::uint32_t& word : line) word = random.below(kWords);
  WordIds whole;
  std::ranges::copy(decoder.recover(line), std::back_inserter(whole));

  WordIds in_parts;
  for (std::size_t at = 0; at < line.size();) {
    const std::span part =
        std::span(line).subspan(at, std::min<std::size_t>(random.below(40), line.size() - at));
    at += part.size();
    std::ranges::copy(decoder.recover(part, at == line.size()), std::back_inserter(in_parts));
    EXPECT_LT(at - in_parts.size(), 100);
  }
  EXPECT_EQ(in_parts, whole);
}

TEST(Recovery, CountsALineThatSpansChunksOnce) {
  const std::string cat(999, 'c');
  std::string line;
  for (int token = 0; token < 1500; ++token) line += cat + " dog ";
  TemporaryFolder folder;
  const EvaluateOptions options = {.corpora = {folder.write("train", "dog dog dog\n")},
                                   .held_out = {folder.write("test", line + "\ndog\n" + line)}};
  EXPECT_EQ(evaluate({word_list({cat, "dog"}), {0, 0}}, options).recovery, (Recovery{6001, 3000}));
}

TEST(Recovery, CountsTheKnownTokensThatComeBackWrong) {
  TemporaryFolder folder;
  const EvaluateOptions options = {
      .corpora = {folder.write("train", "the cat\nthe cat\nthe dog\na dog\n")},
      .held_out = {folder.write("test", "the dog\n\na dog unknown\n")}};
  const WordList words = word_list({"the", "a", "cat", "dog"});
  EXPECT_EQ(evaluate({words, {0, 1, 2, 2}}, options).recovery, (Recovery{4, 1}));
  EXPECT_EQ(evaluate({words, {0, 1, 2, 3}}, options).recovery, (Recovery{4, 0}));
  EXPECT_EQ(evaluate({words, {0, 1, 0, 2, 1, 2, 2, 3}, 2}, options).recovery, (Recovery{4, 0}));
  EXPECT_REFUSED(evaluate({words, {0, 1, 2, 2}}, {.held_out = options.held_out}), "corpus");
}

}  // namespace
}  // namespace divgroup::test
