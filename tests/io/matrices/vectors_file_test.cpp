#include <fmt/format.h>

#include <cmath>
#include <thread>

#include "divgroup/files.hpp"
#include "divgroup/limits.hpp"
#include "tests/io/reading.hpp"
#include "tests/support/generators.hpp"

namespace divgroup::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// A row of word2vec binary.
std::string binary_row(std::string_view word, std::span<const float> values) {
  return std::string(word).append(" ").append(reinterpret_cast<const char*>(values.data()),
                                              values.size_bytes());
}

std::string binary_row(std::string_view word, float x, float y) {
  return binary_row(word, std::vector{x, y});
}

class VectorsFile : public ReadingTest {
 protected:
  WordVectors read(std::string_view bytes, VectorsFormat format = VectorsFormat::kAuto) {
    notes.clear();
    return read_vectors(folder.write("vectors", bytes), {.format = format}, execution);
  }

  std::string refusal(std::string_view bytes, VectorsFormat format = VectorsFormat::kAuto) {
    return error_of([&] { read(bytes, format); });
  }

  /// Reads the bytes, plain and compressed, which take different paths through memory.
  void expect_table(const std::string& bytes, const std::vector<std::string>& words,
                    const std::vector<float>& values, VectorsFormat format = VectorsFormat::kAuto) {
    SCOPED_TRACE(bytes.substr(0, 80));
    for (const std::string& stored : {bytes, compress(bytes, Compression::kZstd)}) {
      const WordVectors table = read(stored, format);
      EXPECT_EQ(table.words, word_list(words));
      EXPECT_TRUE(table.vectors == Vectors(values, values.size() / words.size()));
    }
  }
};

TEST_F(VectorsFile, EveryFormGivesTheSameTable) {
  const std::string first = binary_row("a", 0.5F, -2);
  const std::string second = binary_row("\xe3\x83", 0, 0);
  for (const std::string& bytes : std::vector<std::string>{
           "2 2\na 0.5 -2\n\xe3\x83 0 0\n",
           "a 0.5 -2\n\xe3\x83 0 0",
           "2 2 \na 5e-1 -2.0 \n\xe3\x83 0 1e-400 \n",
           "\xef\xbb\xbf\x32 2\r\n\r\na\t+0.5\t-2\r\n\xe3\x83  0  0\r\n\r\n",
           "\n2 2\ra .5 -2.\r\xe3\x83 0 0\r",
           fmt::format("2 2\n{}{}", first, second),
           fmt::format("2 2\n{}\n{}\n", first, second),
       }) {
    expect_table(bytes, {"a", "\xe3\x83"}, {0.5F, -2, 0, 0});
    EXPECT_THAT(notes, IsEmpty());
    EXPECT_TRUE(read(bytes).vectors.is_missing(1));
  }
}

TEST_F(VectorsFile, TheLastFieldsAreTheNumbersAndTheRestIsTheWord) {
  expect_table(". . . 1 2\na\u00a0b 3 4\n12 5 6\nnan 7 8\n", {". . .", "a\u00a0b", "12", "nan"},
               {1, 2, 3, 4, 5, 6, 7, 8});
  EXPECT_THAT(notes, IsEmpty());
  const char* text = "route 66 1 2\na 3 4\nb 5 6\n";
  EXPECT_THAT(refusal(text), mentions("line 1", "\"route 66\"", "--vectors-format glove"));
  expect_table(text, {"route 66", "a", "b"}, {1, 2, 3, 4, 5, 6}, VectorsFormat::kGlove);
}

TEST_F(VectorsFile, ATableOfVectorsIsReadAsATable) {
  for (const char* text : {
           "\"a b\" 0.5 1 2\n\"c\" 3 4 5\n",
           "\"V1\" \"V2\" \"V3\"\n\"a b\" 0.5 1 2\n\"c\" 3 4 5\n",
           "\"\",\"V1\",\"V2\",\"V3\"\n\"a b\",0.5,1,2\n\"c\",3,4,5\n",
           ",0,1,2\na b,0.5,1,2\nc,3,4,5\n",
           ",word,0,1,2\n0,a b,0.5,1,2\n1,c,3,4,5\n",
           "word\tx\ty\tz\na b\t0.5\t1\t2\nc\t3\t4\t5\n",
           "a b;0.5;1;2;\r\nc;3;4;5;\r\n",
           "\"a b\", \"0.5\", \"1\", \"2\"\n\"c\", \"3\", \"4\", \"5\"\n",
           "a b\t0.5,1,2\nc\t3,4,5\n",
       }) {
    expect_table(text, {"a b", "c"}, {0.5F, 1, 2, 3, 4, 5});
  }
  expect_table("\" 1 2\n\"a\" 3 4\n", {"\"", "\"a\""}, {1, 2, 3, 4});
  expect_table("a 0,5 1,5\nb 2,5 \u22123\n", {"a", "b"}, {0.5F, 1.5F, 2.5F, -3});
  EXPECT_THAT(refusal("a\t1,500\t2\nb\t2,250\t3\n"), mentions("line 1", "thousands"));
  EXPECT_THAT(refusal("a,1,2\nb,3,4\nc,x,5,6\n"), mentions("line 3"));
}

TEST_F(VectorsFile, ATabEndsTheWord) {
  expect_table("Route 1\t0.5 2\nRoute 2\t3 4\n", {"Route 1", "Route 2"}, {0.5F, 2, 3, 4});
  EXPECT_THAT(notes, IsEmpty());
  expect_table("a 0.5\t2\t1\nb 3.5\t4\t1\n", {"a", "b"}, {0.5F, 2, 1, 3.5F, 4, 1});
  EXPECT_THAT(refusal("a\t1 2\nb\t3 4\nRoute 3\t5\n"), mentions("line 3", "1 numbers"));
}

TEST_F(VectorsFile, DecimalsInPlaceOfWordsMakeABareMatrix) {
  for (const char* text : {"0.5\t1\n-2\t3\n", "5e-1 1\n-2 3\n", "2 2\n0.5 1\n-2 3\n"}) {
    expect_table(text, {"0", "1"}, {0.5F, 1, -2, 3});
    const WordVectors named =
        read_vectors(folder.write("rows", text), {folder.write("words", "a\nb\n")});
    EXPECT_EQ(named.words, word_list({"a", "b"}));
  }
  const char* either = "7 0.5 1\n3 2 3\n";
  EXPECT_THAT(refusal(either), mentions("--columns 1,2-3", "--vectors-format matrix"));
  expect_table(either, {"7", "3"}, {0.5F, 1, 2, 3}, VectorsFormat::kGlove);
  expect_table(either, {"0", "1"}, {7, 0.5F, 1, 3, 2, 3}, VectorsFormat::kMatrix);
  expect_table("2 2\n7 0.5 1\n3 2 3\n", {"7", "3"}, {0.5F, 1, 2, 3});
  expect_table("7 9\n0.5 1\n", {"0", "1"}, {7, 9, 0.5F, 1});
  expect_table("0.5 1 2\n1.5 3 4\n", {"0.5", "1.5"}, {1, 2, 3, 4}, VectorsFormat::kGlove);
}

TEST_F(VectorsFile, AFileOfWordsMayBeATable) {
  const auto rows = folder.write("rows", "0.5 1\n1.5 2\n2.5 3\n");
  for (const char* text : {"a 9\nb 5\nc 1\n", "a\t9\nb\t5\nc\t1\n", "word\na\nb\nc\n",
                           "count\tword\n9\ta\n5\tb\n1\tc\n", ",word\n0,a\n1,\"b\"\n2,c\n"}) {
    notes.clear();
    EXPECT_EQ(read_vectors(rows, {folder.write("words", text)}, execution).words,
              word_list({"a", "b", "c"}))
        << text;
    EXPECT_THAT(notes, ElementsAre(mentions("words from column")));
  }
  EXPECT_EQ(read_vectors(rows, {folder.write("words", "Route 1\nRoute 2\nRoute 3\n")}).words[0],
            "Route 1");
}

TEST_F(VectorsFile, ARowWithABlankWordIsKept) {
  const std::vector<float> values = {0.5F, 1.5F, 7, 8, 0.25F, 3};
  for (const std::string& bytes :
       std::vector<std::string>{"3 2\na 0.5 1.5\n  7 8\nb 0.25 3\n",
                                "a\t0.5 1.5\n\t7 8\nb\t0.25 3\n", "a,0.5,1.5\n,7,8\nb,0.25,3\n",
                                "3 2\n" + binary_row("a", 0.5F, 1.5F) + binary_row(" ", 7, 8) +
                                    binary_row("b", 0.25F, 3)}) {
    expect_table(bytes, {"a", "", "b"}, values);
  }
  const WordVectors table = read_vectors(folder.write("rows", "0.5 1.5\n7 8\n0.25 3\n"),
                                         {folder.write("words", "a\n \nb\n")});
  EXPECT_EQ(table.words, word_list({"a", "", "b"}));
  EXPECT_TRUE(table.vectors == Vectors(values, 2));
}

TEST_F(VectorsFile, BinaryWordsMayHoldSpaces) {
  constexpr std::size_t kRows = 20'000;  // some dozens of vectors start with text and a space
  Random random(2);
  const std::vector<float> values = random_matrix(random, kRows, 8, VectorShape::kSpread);
  constexpr const char* kTails[] = {"", " york", "", " a", " abc", "", " de la côte", " 1234567"};
  std::vector<std::string> words;
  std::string bytes = fmt::format("{} 8\n", kRows);
  for (std::size_t row = 0; row < kRows; ++row) {
    words.push_back(fmt::format("w{}{}", row, kTails[row % 8]));
    bytes += binary_row(words.back(), std::span(values).subspan(row * 8, 8));
  }
  expect_table(bytes, words, values);
}

TEST_F(VectorsFile, TextIsKeptAsDoubles) {
  EXPECT_EQ(read("a 6172043.143\n").vectors.length(0), 6172043.143);
}

TEST_F(VectorsFile, ManyRowsAreTheSameOnAnyNumberOfThreads) {
  constexpr std::size_t kRows = 3001;
  constexpr std::size_t kDimensions = 181;
  Random random(1);
  const std::vector<float> values = random_matrix(random, kRows, kDimensions, VectorShape::kSpread);
  std::vector<std::string> words;
  std::string text = fmt::format("{} {}\n", kRows, kDimensions);
  std::string binary = text;
  for (std::size_t row = 0; row < kRows; ++row) {
    const auto vector = std::span(values).subspan(row * kDimensions, kDimensions);
    words.push_back(fmt::format("w{}", row));
    // Two spaces take a row off the fast path.
    text += fmt::format("w{} {:.17g}\n", row, fmt::join(vector, row % 5 == 0 ? "  " : " "));
    binary += binary_row(words.back(), vector);
  }
  expect_table(binary, words, values);
  execution.on_progress = [caller = std::this_thread::get_id()](const Progress&) {
    return std::this_thread::get_id() == caller;
  };
  for (const unsigned threads : {1, 3}) {
    execution.threads = threads;
    expect_table(text, words, values);
  }
  EXPECT_THAT(refusal(text.substr(0, text.size() - 20)), mentions("line 3002"));
}

TEST_F(VectorsFile, EveryRowOfARepeatedWordIsKept) {
  expect_table("4 1\na 1\na 2\nb -3\na 4\n", {"a", "a", "b", "a"}, {1, 2, -3, 4});
}

TEST_F(VectorsFile, NamesTheLineOfABadValue) {
  for (const std::string row :
       {"b 1 nan", "b -inf 1", "b 1e999 1", "b 1 x", "b 1-2", "b 1 +-2", "b 1", "b", "1 2"}) {
    EXPECT_THAT(refusal("a 1 2\n\n" + row + "\nc 3 4\n"), mentions("vectors, line 3: ")) << row;
  }
  EXPECT_THAT(refusal("2 2\n" + binary_row("a", 1, 2) + binary_row("b", 1, NAN)),
              mentions("row 1", "\"b\"", "NaN"));
}

TEST_F(VectorsFile, AHeaderMustAgreeWithTheBody) {
  EXPECT_THAT(refusal("3 2\na 1.0 2.0\nb 3.0 4.0\n"), mentions("says 3 vectors", "there are 2"));
  EXPECT_THAT(refusal("1 2\na 1 2\nb 3 4\n"), mentions("line 3", "says 1 vectors"));
  EXPECT_THAT(refusal("2 3\na 1 2\nb 3 4\n"), mentions("3 dimensions", "have 2"));
  EXPECT_THAT(refusal("2 1\na 1 2\nb 3 4\n"), mentions("1 dimensions", "have 2"));

  const std::string rows = binary_row("a", 0.1F, 0.2F) + binary_row("b", 0.3F, 0.4F);
  EXPECT_THAT(refusal("1 2\n" + rows), mentions("one too many"));
  for (std::size_t size = 0; size < rows.size(); ++size) {
    EXPECT_THROW(read("2 2\n" + rows.substr(0, size)), InputError) << size;
  }
}

TEST_F(VectorsFile, RefusesAnImpossibleHeaderBeforeAllocating) {
  EXPECT_THAT(refusal("1000000000000 2\na 1 2\n"), mentions("1000000000000", "limits"));
  EXPECT_THAT(refusal("1 65537\na 1 2\n"), mentions("65537", "limits"));
  for (const std::string& row :
       {fmt::format("a {}\n", fmt::join(std::vector(limits::kDimensions, 1), " ")),
        binary_row("a", std::vector<float>(limits::kDimensions, 0.1F))}) {
    const std::string bytes = "1000000000 65536\n" + row;  // 262 TB, if believed
    EXPECT_THAT(refusal(bytes), mentions("cannot hold"));
    EXPECT_THAT(refusal(compress(bytes, Compression::kGzip)), mentions("1000000000 vectors"));
  }
}

TEST_F(VectorsFile, TheFormatOptionSettlesTheHeader) {
  EXPECT_THAT(refusal("7 2\nlonger-word-than-the-header-needs 3\n"),
              mentions("--vectors-format glove"));
  expect_table("7 2\na 3\n", {"7", "a"}, {2, 3}, VectorsFormat::kGlove);
  expect_table("1 1\na 1234", {"a"}, {0x1.666462p-23F}, VectorsFormat::kBinary);
  EXPECT_THAT(refusal("a 1 2\n", VectorsFormat::kWord2vec), mentions("line 1", "header"));
}

TEST_F(VectorsFile, RefusesWhatHoldsNoVectors) {
  EXPECT_THAT(refusal(""), mentions("no vectors"));
  EXPECT_THAT(refusal("only some words\n"), mentions("line 1", "not a word and its numbers"));
  EXPECT_THAT(refusal("\xba\x16\x4f\x2f\x0c"), mentions("native fastText", ".vec"));
  EXPECT_THAT(refusal("<unk>\t0\n<s>\t0\n</s>\t0\n▁a\t-3.3\n"), mentions("SentencePiece"));
}

}  // namespace
}  // namespace divgroup::test
