#include <utility>

#include "data/pair_counter.hpp"
#include "data/renumber.hpp"
#include "data/repeats.hpp"
#include "data/sort_vocabulary.hpp"
#include "data/word_index.hpp"
#include "io/corpus/count.hpp"
#include "io/corpus/for_each_chunk.hpp"

namespace divgroup {

/// What a thread can work out about a chunk alone, with the buffers that it reuses.
struct alignas(64) FoldedChunk {
  void fold(const Tokens& tokens) {
    repeats.find(tokens);
    words = repeats.hash_words();
    lines.clear();
    tokens.walk([&](std::size_t token) { lines.push_back(repeats.entry_of(token)); },
                [&] { lines.push_back(kLineEdge); });
  }

  Repeats repeats;
  std::span<const HashedWord> words;  ///< That of each entry.
  std::vector<std::uint32_t> lines;   ///< Each token's entry, and kLineEdge for each line feed.
};

/// Words and their pairs, from chunks that come in the order of the text.
class NeighbourTally {
 public:
  /// Uses up the chunk.
  void add(FoldedChunk& chunk) {
    index_.find_or_append_all(words_, chunk.words, ids_);
    counts_.resize(words_.size());
    for (std::size_t entry = 0; entry < ids_.size(); ++entry) {
      counts_[ids_[entry]] += chunk.repeats.times(entry);
    }
    for (std::uint32_t& entry : chunk.lines) entry = entry == kLineEdge ? kLineEdge : ids_[entry];
    pairs_.add(chunk.lines);
  }

  void end_line() { pairs_.add({&kLineEdge, 1}); }

  /// The words in their final order, and the pairs to go with them. They come apart so that a
  /// caller can free the tally before the pairs are sorted.
  [[nodiscard]] std::pair<Vocabulary, std::vector<NeighbourPair>> parts(ThreadTeam& team) const {
    const CountedWords counted = {&words_, counts_};
    Vocabulary sorted = sort_vocabulary({&counted, 1}, team);
    const std::vector<std::uint32_t> old_ids = places_among(words_, index_, sorted.words(), team);
    std::vector<std::uint32_t> new_ids(old_ids.size());
    for (std::uint32_t word = 0; word < old_ids.size(); ++word) new_ids[old_ids[word]] = word;
    return {std::move(sorted), pairs_.pairs(new_ids)};
  }

 private:
  WordList words_;
  WordIndex index_;
  std::vector<std::uint64_t> counts_;
  PairCounter pairs_;
  std::vector<std::uint32_t> ids_;
};

Vocabulary count_neighbours_in(CorpusReader& reader, const Execution& execution) {
  if (execution.device == Device::kReference) return count_plainly(reader, true, execution);
  ThreadTeam team(execution.threads);
  auto [words, pairs] = [&] {
    NeighbourTally tally;
    std::vector<FoldedChunk> chunks(team.size());
    for_each_chunk(
        reader, team, execution, "counting",
        [&](const Tokens& tokens, unsigned thread) { chunks[thread].fold(tokens); },
        [&](const Tokens&, unsigned thread) { tally.add(chunks[thread]); });
    return tally.parts(team);
  }();
  return with_neighbours(std::move(words), pairs);
}

Vocabulary count_neighbours(const std::vector<std::filesystem::path>& corpora,
                            const CorpusOptions& options, const Execution& execution) {
  CorpusReader reader(corpora, options);
  return count_neighbours_in(reader, execution);
}

Vocabulary count_neighbours(const std::vector<std::filesystem::path>& corpora,
                            const Execution& execution) {
  return count_neighbours(corpora, CorpusOptions(), execution);
}

struct __attribute__((visibility("hidden"))) NeighbourCounter::State {
  NeighbourTally tally;
  Tokens tokens;
  FoldedChunk chunk;
};

NeighbourCounter::NeighbourCounter() : state_(std::make_unique<State>()) {}
NeighbourCounter::NeighbourCounter(NeighbourCounter&&) noexcept = default;
NeighbourCounter& NeighbourCounter::operator=(NeighbourCounter&&) noexcept = default;
NeighbourCounter::~NeighbourCounter() = default;

void NeighbourCounter::add(std::string_view text) {
  state_->tokens.split_in_chunks(text, [&] {
    state_->chunk.fold(state_->tokens);
    state_->tally.add(state_->chunk);
  });
  state_->tally.end_line();
}

Vocabulary NeighbourCounter::vocabulary(const Execution& execution) const {
  ThreadTeam team(execution.threads);
  auto [words, pairs] = state_->tally.parts(team);
  return with_neighbours(std::move(words), pairs);
}

}  // namespace divgroup
