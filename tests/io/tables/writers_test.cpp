#include <cmath>
#include <numeric>
#include <set>

#include "divgroup/files.hpp"
#include "divgroup/limits.hpp"
#include "support/random.hpp"
#include "tests/io/reading.hpp"

namespace divgroup::test {
namespace {

using namespace std::string_view_literals;

class Writers : public ReadingTest {
 protected:
  /// The file that `write(file)` makes.
  template <class Write>
  std::filesystem::path written(const Write& write) {
    std::filesystem::remove(folder / "out");  // replacing a file would wait for the disk
    OutputFile file(folder / "out");
    write(file);
    file.commit();
    return folder / "out";
  }

  void expect_round_trip(const WordList& words, Random& random) {
    std::vector<std::uint64_t> counts(words.size());
    std::iota(counts.begin(), counts.end(), random.below(2) << random.below(40));
    const Vocabulary vocabulary(words, counts);
    EXPECT_EQ(read_counts(written([&](OutputFile& file) { write_counts(vocabulary, file); })),
              vocabulary);

    std::vector<std::uint32_t> group_of(words.size());
    const std::size_t groups = 1 + random.below(words.size());
    for (std::size_t word = 0; word < words.size(); ++word) group_of[word] = word % groups;
    random.shuffle(group_of);
    const Grouping grouping(words, group_of);
    EXPECT_EQ(read_grouping(written([&](OutputFile& file) { write_grouping(grouping, file); })),
              grouping);
  }
};

/// Pieces that mean something to some reader.
constexpr std::string_view kPieces[] = {"word",     "count",
                                        "group",    "0",
                                        "12",       "-1",
                                        "1,234",    "#",
                                        "\"",       ",",
                                        ":",        ";",
                                        "{",        "[",
                                        "]",        "sep=",
                                        "</s>",     "#fairseq:overwrite",
                                        "\xff\xfe", "\xef\xbb\xbf",
                                        "\x1f\x8b", "BZh9",
                                        "%PDF-",    "\0"sv,
                                        "\u00a0"};

std::string random_word(Random& random) {
  std::string word;
  for (std::uint64_t pieces = 1 + random.below(3); pieces > 0; --pieces) {
    if (!word.empty() && random.below(4) == 0) word += ' ';  // as the words of vectors may have
    word += kPieces[random.below(std::size(kPieces))];
  }
  return word;
}

TEST_F(Writers, WriteTheDocumentedLines) {
  const WordList words = word_list({"the", "new york", "\xff"});
  const std::vector<std::uint32_t> order = {2, 0};
  EXPECT_EQ(read_file(written(
                [&](OutputFile& file) { write_counts({words, {5'000'000'000, 2, 0}}, file); })),
            "the\t5000000000\nnew york\t2\n\xff\t0\n");
  EXPECT_EQ(read_file(written([&](OutputFile& file) { write_grouping({words, {1, 0, 1}}, file); })),
            "the\t1\nnew york\t0\n\xff\t1\n");
  EXPECT_EQ(read_file(written([&](OutputFile& file) { write_order(words, order, file); })),
            "\xff\nthe\n");
}

TEST_F(Writers, AnyWordsReadBackUnchanged) {
  Random random(1);
  for (int trial = 0; trial < 1500 && !HasFailure(); ++trial) {
    std::set<std::string> distinct;
    for (std::uint64_t left = 1 + random.below(5); left > 0; --left) {
      distinct.insert(random_word(random));
    }
    std::vector<std::string> words(distinct.begin(), distinct.end());
    random.shuffle(words);
    SCOPED_TRACE(testing::PrintToString(words));
    expect_round_trip(word_list(words), random);
  }
}

TEST_F(Writers, ManyWordsAndTheLongestReadBack) {
  WordList words;
  for (int word = 0; word < 50'000; ++word) words.push_back(std::to_string(word));
  for (const char letter : "abcde"sv) words.push_back(std::string(limits::kWordBytes, letter));
  Random random(2);
  expect_round_trip(words, random);
}

TEST_F(Writers, RefuseAWordThatCouldNotBeReadBack) {
  for (const char* word : {"", "a\nb", "a\rb", "a\tb", " a", "a "}) {
    OutputFile file(folder / "out");
    EXPECT_THAT(error_of([&] { write_counts({word_list({"ok", word}), {1, 2}}, file); }),
                mentions("cannot write the word"));
  }
}

TEST_F(Writers, RefuseAnIndexPastTheWords) {
  OutputFile file(folder / "out");
  const std::vector<std::uint32_t> order = {1};
  EXPECT_THROW(write_order(word_list({"a"}), order, file), InputError);
}

TEST_F(Writers, DistancesHaveNineSignificantDigits) {
  const WordList words = word_list({"a", "b c", "d", "e", "f"});
  const auto text = [&](const Coreset& picks) {
    return read_file(written([&](OutputFile& file) { write_distances(words, picks, file); }));
  };
  EXPECT_EQ(text({{1, 0, 4, 2, 3}, {INFINITY, 2.0 / 3, 1.2345678949e-300, 0, NAN}, {}}),
            "b c\tinf\na\t0.666666667\nf\t1.23456789e-300\nd\t0\ne\tnan\n");
  EXPECT_THAT(error_of([&] { text({{0, 1}, {1}, {}}); }), mentions("2 picks but 1 distances"));
  EXPECT_THAT(error_of([&] { text({{5}, {1}, {}}); }), mentions("no word 5 among 5"));
}

TEST_F(Writers, AnAssignmentLeavesOutWordsWithoutANearestPick) {
  const std::string longest(limits::kWordBytes, 'x');
  const WordList words = word_list({"a", "b", longest});
  const auto text = [&](const std::vector<std::uint32_t>& nearest) {
    return read_file(
        written([&](OutputFile& file) { write_assignment(words, {{}, {}, nearest}, file); }));
  };
  EXPECT_EQ(text({2, kNoWord, 2}), "a\t" + longest + "\n" + longest + "\t" + longest + "\n");
  EXPECT_THAT(error_of([&] { text({}); }), mentions("3 words but 0 nearest"));
  EXPECT_THAT(error_of([&] { text({0, 0, 3}); }), mentions("no word 3 among 3"));
}

TEST_F(Writers, AnOrderReadsBackAndABadLineIsNamed) {
  const WordList words = word_list({"a", "b c", "7"});
  const std::vector<std::uint32_t> order = {2, 0, 1};
  EXPECT_EQ(read_order(written([&](OutputFile& file) { write_order(words, order, file); }), words),
            order);
  const auto read = [&](std::string_view text) {
    return read_order(folder.write("start", text), words);
  };
  EXPECT_EQ(read("7\r\n\r\n a \r\nb c"), order);
  EXPECT_THAT(error_of([&] { read("a\n\nzebra\n"); }),
              mentions("start, line 3", "zebra", "not among the 3 words"));
  EXPECT_THAT(error_of([&] { read("\n"); }), mentions("holds no words"));
  EXPECT_THAT(error_of([&] { read("a\tinf\n"); }), mentions("holds a tab", "cut -f1"));
}

}  // namespace
}  // namespace divgroup::test
