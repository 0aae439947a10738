#include "divgroup/encode.hpp"

#include <gmock/gmock.h>

#include <map>

#include "support/random.hpp"
#include "tests/support/files.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/words.hpp"

namespace divgroup::test {
namespace {

class Encoding : public testing::Test {
 protected:
  std::string encode(std::string_view text, const EncodeOptions& options = {}) {
    OutputFile file(folder / "out");
    summary = encode_corpus(encoder, folder.write("corpus", text), file, options, {.threads = 3});
    file.commit();
    return read_file(folder / "out");
  }

  TemporaryFolder folder;
  Encoder encoder{
      Grouping(word_list({"the", "cat", "sat", "a|b#:_\\", "x\uffe8y"}), {0, 1, 2, 2, 1})};
  EncodeSummary summary;
};

TEST_F(Encoding, KeepsLinesAlignedAndGivesUnknownWordsTheReservedId) {
  EXPECT_EQ(encode("the cat\n\n \t\ndog  sat \r\ncat\rthe"), "0 1\n\n\n3 2\n1 0\n");
  EXPECT_EQ(summary.lines, 5);
  EXPECT_EQ(summary.tokens, 6);
  EXPECT_EQ(summary.unknown_tokens, 1);
  EXPECT_EQ(encode(""), "");
  EXPECT_THAT(encoder.encode(" sat\ndog the"), testing::ElementsAre(2, 3, 0));
}

TEST_F(Encoding, EveryKindOfLineEndGivesTheSameLines) {
  for (const char* text : {"the cat\n\nsat\n", "the cat\r\n\r\nsat\r\n", "the cat\r\rsat\r"}) {
    EXPECT_EQ(encode(text), "0 1\n\n2\n");
  }
}

TEST_F(Encoding, ConcatWritesTheLineThenItsIds) {
  EXPECT_EQ(encode("the 7\r\n\ncat\n", {.format = EncodeFormat::kConcat}), "the 7 0 3\n\ncat 1\n");
  EXPECT_EQ(encode("the 7\n", {.format = EncodeFormat::kConcat, .prefix = "@"}), "the 7 @0 @3\n");
  EXPECT_REFUSED(encode("the", {.prefix = "a b"}), "prefix");
}

TEST_F(Encoding, OpenNmtGetsExactlyOneSeparatorInEachToken) {
  EXPECT_EQ(encode("the x\uffe8y\n", {.format = EncodeFormat::kOpenNmt}),
            "the\uffe8"
            "0 x\u2502y\uffe8"
            "1\n");
}

TEST_F(Encoding, MarianGetsEscapedLemmasAndAVocabularyThatListsThem) {
  EXPECT_EQ(encode("the a|b#:_\\ <unk> dog\n", {.format = EncodeFormat::kMarian}),
            "the|g0 a&ppe;b&htg;&cln;&usc;&esc;|g2 <unk> dog|g3\n");
  EXPECT_REFUSED(encode("the", {.format = EncodeFormat::kMarian, .prefix = "_x"}),
                 "cannot name a factor");

  OutputFile file(folder / "vocab.fsv");
  write_marian_vocabulary({word_list({"#", "</s>", "&htg;", "two words", "cat"}), {0, 0, 1, 1, 1}},
                          "c", file);
  file.commit();
  EXPECT_EQ(read_file(folder / "vocab.fsv"),
            "_lemma\n\n_c\nc0 : _c\nc1 : _c\nc2 : _c\n_has_c\n\n</s> : _lemma\n<unk> : _lemma\n"
            "&htg; : _lemma _has_c\ncat : _lemma _has_c\n");
}

TEST_F(Encoding, HashSpreadsUnknownWordsOverSharedGroupsAndNeverChanges) {
  std::map<std::uint32_t, int> times;
  for (int word = 0; word < 2000; ++word)
    ++times[encoder.group_of(std::to_string(word), UnknownWords::kHash)];
  const auto about_half = testing::AllOf(testing::Gt(900), testing::Lt(1100));
  EXPECT_THAT(times,
              testing::ElementsAre(testing::Pair(1, about_half), testing::Pair(2, about_half)));
  EXPECT_EQ(encode("a b c d e f g h the", {.unknown = UnknownWords::kHash}), "2 2 2 1 1 1 2 1 0\n");
  EXPECT_EQ(Encoder({word_list({"alone"}), {0}}).group_of("new", UnknownWords::kHash), 0);
}

TEST_F(Encoding, TheFirstUnknownWordIsAnErrorOnRequest) {
  std::string text;
  for (int line = 0; line < 400'000; ++line) text += line < 300'000 ? "the cat\n" : "the dog\n";
  EXPECT_REFUSED(encode(text, {.unknown = UnknownWords::kError}), "line 300001: the word \"dog\"");
  EXPECT_THAT(folder.names(), testing::ElementsAre("corpus"));
}

TEST_F(Encoding, LinesLongerThanAChunkStayWhole) {
  Random random(1);
  std::string text;
  std::string expected;
  for (const std::size_t words : {3, 600'000, 0, 2, 100'000}) {
    std::string line;
    std::string ids;
    for (std::size_t i = 0; i < words; ++i) {
      const std::size_t word = random.below(3);
      line.append(i > 0 ? " " : "").append(encoder.grouping().words()[word]);
      ids.append(" ").append(std::to_string(word));
    }
    text.append(line).append("\n");
    expected.append(line).append(ids).append("\n");
  }
  EXPECT_TRUE(encode(text, {.format = EncodeFormat::kConcat}) == expected);
}

}  // namespace
}  // namespace divgroup::test
