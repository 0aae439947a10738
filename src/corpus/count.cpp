#include <algorithm>
#include <map>
#include <sstream>
#include <string>
#include <utility>

#include "corpus/for_each_chunk.hpp"
#include "divgroup/vocabulary.hpp"
#include "support/progress.hpp"
#include "vocabulary/tally.hpp"

namespace divgroup {
namespace {

void count_tokens(const Tokens& tokens, Tally::Batch& batch, Tally& tally) {
  for (std::size_t token = 0; token < tokens.size(); ++token) batch.push_back(tokens[token]);
  tally.add(batch);
}

Vocabulary count_in_parallel(CorpusReader& reader, const Execution& execution) {
  Tally tally;
  ThreadTeam team(execution.threads);
  std::vector<Tally::Batch> batches(team.size());
  for_each_chunk(reader, team, execution, "counting", [&](const Tokens& tokens, unsigned thread) {
    count_tokens(tokens, batches[thread], tally);
  });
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
  Tokens tokens;
  Tally::Batch batch;
};

WordCounter::WordCounter() : state_(std::make_unique<State>()) {}
WordCounter::WordCounter(WordCounter&&) noexcept = default;
WordCounter& WordCounter::operator=(WordCounter&&) noexcept = default;
WordCounter::~WordCounter() = default;

void WordCounter::add(std::string_view text) {
  while (!text.empty()) {
    state_->tokens.split(take_chunk(text));
    count_tokens(state_->tokens, state_->batch, state_->tally);
  }
}

Vocabulary WordCounter::vocabulary(const Execution& execution) const {
  ThreadTeam team(execution.threads);
  return state_->tally.vocabulary(team);
}

}  // namespace divgroup
