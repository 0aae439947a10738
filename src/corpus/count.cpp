#include <algorithm>
#include <map>
#include <mutex>
#include <sstream>
#include <string>
#include <utility>

#include "corpus/corpus_reader.hpp"
#include "corpus/tokens.hpp"
#include "divgroup/vocabulary.hpp"
#include "support/progress.hpp"
#include "support/thread_team.hpp"
#include "vocabulary/check_limits.hpp"
#include "vocabulary/tally.hpp"

namespace divgroup {
namespace {

/// One thread's share of counting, with buffers that it reuses.
class ChunkCounter {
 public:
  void count(std::string_view chunk, Tally& tally) {
    tokens_.split(chunk);
    for (std::size_t token = 0; token < tokens_.size(); ++token) batch_.push_back(tokens_[token]);
    tally.add(batch_);
  }

 private:
  Tokens tokens_;
  Tally::Batch batch_;
};

/// Threads take turns to read a chunk, and count it while the others read.
Vocabulary count_in_parallel(CorpusReader& reader, const Execution& execution) {
  Tally tally;
  ThreadTeam team(execution.threads);
  std::mutex reading;
  bool stopped = false;
  const auto count_chunks = [&](unsigned thread) {
    ChunkCounter counter;
    std::string chunk;
    while (true) {
      std::unique_lock lock(reading);
      if (std::exchange(stopped, true) || !reader.next(chunk)) return;  // a failure stops all
      if (thread == 0) report_progress(execution, "counting", reader.bytes_read(), reader.bytes());
      stopped = false;
      lock.unlock();
      counter.count(chunk, tally);
    }
  };
  team.run(team.size(), [&](std::size_t, unsigned thread) { count_chunks(thread); });
  return tally.vocabulary(team);
}

Vocabulary count_plainly(CorpusReader& reader, const Execution& execution) {
  std::map<std::string, std::uint64_t> by_bytes;
  for (std::string chunk; reader.next(chunk);) {
    report_progress(execution, "counting", reader.bytes_read(), reader.bytes());
    std::istringstream text(chunk);
    text.imbue(std::locale::classic());
    for (std::string word; text >> word;) ++by_bytes[word];
  }
  std::vector<std::pair<std::string, std::uint64_t>> entries(by_bytes.begin(), by_bytes.end());
  std::ranges::stable_sort(entries, [](auto& a, auto& b) { return a.second > b.second; });
  WordList words;
  std::vector<std::uint64_t> counts;
  for (const auto& [word, count] : entries) {
    words.push_back(word);
    counts.push_back(count);
  }
  return {std::move(words), std::move(counts)};
}

}  // namespace

Vocabulary count_words(const std::vector<std::filesystem::path>& corpora,
                       const Execution& execution) {
  CorpusReader reader(corpora);
  return execution.device == Device::kReference ? count_plainly(reader, execution)
                                                : count_in_parallel(reader, execution);
}

struct WordCounter::State {
  Tally tally;
  ChunkCounter counter;
};

WordCounter::WordCounter() : state_(std::make_unique<State>()) {}
WordCounter::WordCounter(WordCounter&&) noexcept = default;
WordCounter& WordCounter::operator=(WordCounter&&) noexcept = default;
WordCounter::~WordCounter() = default;

void WordCounter::add(std::string_view text) {
  while (!text.empty()) {
    const std::size_t least = std::min(text.size(), CorpusReader::kChunkBytes);
    const std::size_t end = std::min(text.size(), text.find_first_of(kSpaces, least));
    check_word_bytes(end - (text.find_last_of(kSpaces, least - 1) + 1));  // npos + 1 is 0
    state_->counter.count(text.substr(0, end), state_->tally);
    text.remove_prefix(end);
  }
}

Vocabulary WordCounter::vocabulary(const Execution& execution) const {
  ThreadTeam team(execution.threads);
  return state_->tally.vocabulary(team);
}

}  // namespace divgroup
