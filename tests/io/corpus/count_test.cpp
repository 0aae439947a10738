#include <gmock/gmock.h>

#include "divgroup/limits.hpp"
#include "divgroup/vocabulary.hpp"
#include "io/corpus/corpus_reader.hpp"
#include "support/random.hpp"
#include "tests/support/files.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/words.hpp"

namespace divgroup::test {
namespace {

using namespace std::string_literals;

/// Words that share long beginnings, hold any bytes, and are parted by every kind of white space.
std::string awkward_corpus(Random& random, std::size_t bytes) {
  const std::string letters = "ab\0\xff\x08\x0e\x1f\xa0\x85!"s;
  std::string text = "start ";
  while (text.size() < bytes) {
    text.append(random.below(4) == 0 ? random.below(50) : 0, 'p');
    for (auto length = random.below(6); length > 0; --length)
      text += letters[random.below(letters.size())];
    text += " \t\n\v\f\r"[random.below(6)];
  }
  return text + "end";
}

class Counting : public testing::Test {
 protected:
  Entries count(std::string_view text) {
    return entries_of(count_words({folder.write("corpus", text)}));
  }
  TemporaryFolder folder;
};

TEST_F(Counting, OrdersByCountThenBytes) {
  EXPECT_EQ(count("b a \xc3\xa9 Z\nb c\u00a0d a b"),
            (Entries{{"b", 3}, {"a", 2}, {"Z", 1}, {"c\u00a0d", 1}, {"\xc3\xa9", 1}}));
  EXPECT_EQ(count(" \n\n"), Entries());
  EXPECT_EQ(count(""), Entries());
}

TEST_F(Counting, EqualsTheReferenceOnAnyNumberOfThreads) {
  Random random(1);
  for (const std::size_t bytes : {10, 63, 64, 65, 5000, 2'300'000}) {
    const std::string text = "\n" + std::string(600, ' ') + awkward_corpus(random, bytes);
    const std::vector paths = {folder.write("corpus", text)};
    const Vocabulary expected = count_words(paths, {.device = Device::kReference});
    EXPECT_TRUE(count_words(paths, {.threads = 1}) == expected) << bytes;
    EXPECT_TRUE(count_words(paths, {.threads = 3}) == expected) << bytes;
    WordCounter counter;
    counter.add(text);
    EXPECT_TRUE(counter.vocabulary() == expected) << bytes;
  }
}

TEST_F(Counting, ChunksNeverSplitAWordAndAddUpToTheFile) {
  const std::string text = "one  two\n\nthree-is-long four";
  for (std::size_t chunk_bytes = 1; chunk_bytes <= text.size() + 1; ++chunk_bytes) {
    for (const std::string ending : {"", " ", "\n"}) {
      CorpusReader reader({folder.write("corpus", text + ending)}, {}, Company::kAlone,
                          chunk_bytes);
      std::string joined;
      for (std::string chunk; reader.next(chunk); joined += chunk) {
        EXPECT_THAT(chunk.back(), testing::AnyOf(' ', '\n'));
      }
      EXPECT_EQ(joined, text + ending + (ending == "\n" ? "" : "\n")) << chunk_bytes;
    }
  }
}

TEST_F(Counting, ChunksOfAnySizeGiveTheSameFieldsWithoutMarks) {
  const auto joined = [&](std::string_view text, const CorpusOptions& options, std::size_t bytes) {
    CorpusReader reader({folder.write("corpus", text)}, options, Company::kAlone, bytes);
    std::string all;
    for (std::string chunk; reader.next(chunk);) all += chunk;
    return all;
  };
  const std::string_view records =
      "{\"t\": \"a\\nb\"}\n\n\ufeff{\"t\": \"\"}\r\n{\"t\": \"\\ufeffc\"}";
  for (std::size_t bytes = 1; bytes < 20; ++bytes) {
    EXPECT_EQ(joined("\ufeffx y\n\ufeff\ufeffx z\ufeffz\n\ufeff", {}, bytes), "x y\nx zz\n");
    EXPECT_EQ(joined(records, {.field = "t"}, bytes), "a b\n\nc\n");
  }
}

TEST_F(Counting, FilesAsPeopleSaveThemGiveTheSameCounts) {
  const Entries clean = count("a b\nc a\n");
  EXPECT_EQ(count("\xef\xbb\xbf"
                  "a b \r\n\r\nc\ta"),
            clean);
  for (const Compression compression : kCompressions)
    EXPECT_EQ(count(compress("a b\nc a\n", compression)), clean);
  EXPECT_EQ(entries_of(count_words({folder.write("1", "a b"), folder.write("2",
                                                                           "\xef\xbb\xbf"
                                                                           "c a")})),
            clean);
  EXPECT_REFUSED(count("\xff\xfe"
                       "a\0 \0b\0"s),
                 "UTF-16");
}

TEST_F(Counting, ATruncatedFileIsAnErrorAndNeverAShorterVocabulary) {
  Random random(2);
  const std::string packed =
      compress("a" + std::string(600, ' ') + awkward_corpus(random, 1'500'000), Compression::kGzip);
  EXPECT_REFUSED(count(packed.substr(0, packed.size() - 100)), "truncated");
}

TEST_F(Counting, RefusesAWordPastTheLimitNamingItsLine) {
  const std::string longest(limits::kWordBytes, 'x');
  EXPECT_EQ(count("a\n" + longest + " a").size(), 2);
  EXPECT_REFUSED(count("a\nb\n" + longest + "x c"), "line 3: a word is longer than the limit");
  EXPECT_REFUSED(WordCounter().add("a " + longest + "x c"), "passes the limit");
}

TEST_F(Counting, NamesAMissingFileBeforeReadingAny) {
  const std::vector paths = {folder.write("present", "a"), folder / "absent"};
  const Execution never_starts{.on_progress = [](const Progress&) { return false; }};
  EXPECT_THAT([&] { count_words(paths, never_starts); },
              testing::ThrowsMessage<FileError>(testing::HasSubstr("absent")));
  EXPECT_THROW(count_words({paths[0]}, {.threads = 1, .on_progress = never_starts.on_progress}),
               Cancelled);
}

}  // namespace
}  // namespace divgroup::test
