#include <algorithm>
#include <map>
#include <sstream>
#include <string>
#include <utility>

#include "data/repeats.hpp"
#include "data/tally.hpp"
#include "io/corpus/count.hpp"
#include "io/corpus/for_each_chunk.hpp"
#include "support/progress.hpp"

namespace divgroup {

/// One thread's share of counting, with the buffers that it reuses.
class alignas(64) ChunkCounter {
 public:
  void count(const Tokens& tokens, Tally& tally) {
    repeats_.find(tokens);
    for (std::size_t entry = 0; entry < repeats_.size(); ++entry) {
      batch_.push_back(repeats_.word(entry), repeats_.times(entry));
    }
    tally.add(batch_);
  }

 private:
  Repeats repeats_;
  Tally::Batch batch_;
};

Vocabulary count_words_in(CorpusReader& reader, const Execution& execution) {
  if (execution.device == Device::kReference) return count_plainly(reader, false, execution);
  Tally tally;
  ThreadTeam team(execution.threads);
  std::vector<ChunkCounter> counters(team.size());
  for_each_chunk(reader, team, execution, "counting", [&](const Tokens& tokens, unsigned thread) {
    counters[thread].count(tokens, tally);
  });
  return tally.vocabulary(team);
}

Vocabulary count_plainly(CorpusReader& reader, bool neighbours, const Execution& execution) {
  std::map<std::string, std::uint64_t> by_bytes;
  std::map<std::pair<std::string, std::string>, std::uint64_t> by_pair;  // "" is the line's edge
  std::string previous;
  for (std::string chunk; reader.next(chunk, execution);) {
    report_progress(execution, "counting", reader.bytes_read(), reader.bytes());
    std::istringstream lines(chunk);
    for (std::string line; std::getline(lines, line);) {
      std::istringstream text(line);
      text.imbue(std::locale::classic());
      for (std::string word; text >> word; previous = word) {
        ++by_bytes[word];
        if (neighbours) ++by_pair[{previous, word}];
      }
      if (neighbours && !lines.eof() && !previous.empty())
        ++by_pair[{std::exchange(previous, ""), ""}];
    }
  }
  std::vector<std::pair<std::string, std::uint64_t>> entries(by_bytes.begin(), by_bytes.end());
  std::ranges::stable_sort(entries, [](auto& a, auto& b) { return a.second > b.second; });
  WordList words;
  std::vector<std::uint64_t> counts;
  std::map<std::string, std::uint32_t> id_of = {{"", kLineEdge}};
  for (const auto& [word, count] : entries) {
    id_of[word] = static_cast<std::uint32_t>(words.size());
    words.push_back(word);
    counts.push_back(count);
  }
  std::vector<NeighbourPair> pairs;
  pairs.reserve(by_pair.size());
  for (const auto& [pair, count] : by_pair) {
    pairs.push_back({id_of[pair.first], id_of[pair.second], count});
  }
  return {std::move(words), std::move(counts), pairs};
}

Vocabulary count_words(const std::vector<std::filesystem::path>& corpora,
                       const CorpusOptions& options, const Execution& execution) {
  CorpusReader reader(corpora, options);
  return count_words_in(reader, execution);
}

Vocabulary count_words(const std::vector<std::filesystem::path>& corpora,
                       const Execution& execution) {
  return count_words(corpora, CorpusOptions(), execution);
}

struct __attribute__((visibility("hidden"))) WordCounter::State {
  Tally tally;
  Tokens tokens;
  ChunkCounter counter;
};

WordCounter::WordCounter() : state_(std::make_unique<State>()) {}
WordCounter::WordCounter(WordCounter&&) noexcept = default;
WordCounter& WordCounter::operator=(WordCounter&&) noexcept = default;
WordCounter::~WordCounter() = default;

void WordCounter::add(std::string_view text) {
  state_->tokens.split_in_chunks(text,
                                 [&] { state_->counter.count(state_->tokens, state_->tally); });
}

Vocabulary WordCounter::vocabulary(const Execution& execution) const {
  ThreadTeam team(execution.threads);
  return state_->tally.vocabulary(team);
}

}  // namespace divgroup
