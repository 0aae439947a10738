#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <future>

#include "divgroup/encode.hpp"
#include "divgroup/error.hpp"
#include "divgroup/files.hpp"
#include "tests/support/files.hpp"
#include "tests/support/words.hpp"

namespace divgroup::test {
namespace {

class Pipe : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(mkfifo(path_.c_str(), 0600), 0); }

  /// Stops a call once it has reported the same work several times.
  static Execution stop_at_a_stall(unsigned threads) {
    auto last = std::make_shared<std::pair<std::uint64_t, int>>();
    return {.threads = threads, .on_progress = [last](const Progress& now) {
              *last = {now.done, now.done == last->first ? last->second + 1 : 0};
              return last->second < 2;
            }};
  }

  TemporaryFolder folder_;
  std::filesystem::path path_ = folder_ / "pipe";
};

TEST_F(Pipe, AReaderWaitsForAWriterThatComesLate) {
  std::future<void> writer;
  const auto start_writer = [&](const Progress& now) {
    if (now.stage == Progress::kWaiting && !writer.valid()) {
      writer = std::async(std::launch::async, [&] { OutputFile(path_).write("a b a\n"); });
    }
    return true;
  };
  EXPECT_EQ(count_words({path_}, {.threads = 1, .on_progress = start_writer}).total(), 3);
}

TEST_F(Pipe, AWriterWaitsForAReaderThatComesLate) {
  const std::string text(300'000, 'x');
  std::future<std::string> reader;
  const auto start_reader = [&](const Progress&) {
    if (!reader.valid()) reader = std::async(std::launch::async, [&] { return read_file(path_); });
    return true;
  };
  OutputFile(path_, {.on_progress = start_reader}).write(text);
  EXPECT_EQ(reader.get(), text);
}

TEST_F(Pipe, AStallIsStoppedWhicheverThreadMeetsIt) {
  const Encoder encoder(Grouping(word_list({std::string(9, 'a')}), {0}));
  std::string text;
  while (text.size() < 3'000'000) text += "aaaaaaaaa\n";
  const std::filesystem::path corpus = folder_.write("corpus", text);
  for (const unsigned threads : {1, 2, 5}) {
    const Execution execution = stop_at_a_stall(threads);
    EXPECT_THROW(count_words({corpus, path_}, execution), Cancelled);
    EXPECT_THROW(OutputFile(path_, execution), Cancelled);

    const int unread = open(path_.c_str(), O_RDWR | O_CLOEXEC);
    OutputFile file(path_, execution);
    EXPECT_THROW(encode_corpus(encoder, corpus, file, {}, execution), Cancelled);
    close(unread);
  }
}

}  // namespace
}  // namespace divgroup::test
