#include "metrics/corpus_metrics.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <utility>
#include <vector>

#include "data/pair_counter.hpp"
#include "data/sort_vocabulary.hpp"
#include "data/word_index.hpp"
#include "metrics/distinct_keys.hpp"
#include "metrics/source_balance.hpp"
#include "support/progress.hpp"
#include "support/thread_team.hpp"

namespace divgroup {
namespace {

/// Counts the distinct runs of N ids within lines.
template <std::size_t N>
class DistinctRuns {
 public:
  /// Takes the next ids, with kLineEdge after each line.
  void add(std::span<const std::uint32_t> ids) {
    batch_.clear();
    for (const std::uint32_t id : ids) {
      std::shift_left(run_.begin(), run_.end(), 1);
      run_.back() = id;
      length_ = id == kLineEdge ? 0 : length_ + 1;
      if (length_ >= N) batch_.push_back(run_);
    }
    seen_.add(batch_);
  }

  [[nodiscard]] std::uint64_t count() const { return seen_.count(); }

 private:
  std::array<std::uint32_t, N> run_ = {};
  std::size_t length_ = 0;  // of the line so far
  std::vector<std::array<std::uint32_t, N>> batch_;
  DistinctKeys<N> seen_;
};

/// The same for whole lines, by a 128-bit hash: a collision is less likely than a hardware fault.
class DistinctLines {
 public:
  void add(std::span<const std::uint32_t> ids) {
    batch_.clear();
    while (!ids.empty()) {
      const std::span part(ids.begin(), std::ranges::find(ids, kLineEdge));
      if (!part.empty()) {
        if (!std::exchange(in_line_, true)) XXH3_128bits_reset(&line_);
        XXH3_128bits_update(&line_, part.data(), part.size_bytes());
      }
      if (part.size() == ids.size()) break;
      ids = ids.subspan(part.size() + 1);
      if (std::exchange(in_line_, false))
        batch_.push_back(std::bit_cast<DistinctKeys<4>::Key>(XXH3_128bits_digest(&line_)));
    }
    seen_.add(batch_);
  }

  [[nodiscard]] std::uint64_t count() const { return seen_.count(); }

 private:
  XXH3_state_t line_ = {};
  bool in_line_ = false;
  std::vector<DistinctKeys<4>::Key> batch_;
  DistinctKeys<4> seen_;
};

}  // namespace

TextMeasures evaluate_text(const Grouping& grouping, const GroupSets& sets, const TextStream& text,
                           bool counts_pairs, const Execution& execution) {
  const WordIndex in_grouping(grouping.words());
  const auto unknown = static_cast<std::uint32_t>(grouping.size());
  WordList words;
  WordIndex in_corpus;
  struct Entry {
    std::uint32_t word;  // in the grouping
    std::uint32_t set;
    std::uint64_t in_source;
  };
  std::vector<Entry> entries;
  std::vector<std::uint32_t> of_source;  // the entries that the current source has
  std::vector<std::uint64_t> counts;
  TextMeasures result;

  std::array<std::vector<std::uint32_t>, 3> ids;  // of the chunk: as words, sets and known words
  const auto add_word = [&](std::string_view word) {
    const std::uint32_t id = in_corpus.find_or_append(words, word);
    if (id == entries.size()) {
      const std::uint32_t known = std::min(in_grouping.find(grouping.words(), word), unknown);
      entries.push_back({known, sets.set_of[known], 0});
    }
    if (entries[id].in_source++ == 0) of_source.push_back(id);
    ids[0].push_back(id);
    ids[1].push_back(entries[id].set);
    if (counts_pairs) ids[2].push_back(entries[id].word);
  };
  const SourceMeter meter(grouping);
  const auto end_source = [&](std::size_t source) {
    if (of_source.empty()) return;
    counts.resize(entries.size());
    std::vector<std::uint32_t> its_words;
    std::vector<std::uint64_t> its_counts;
    for (const std::uint32_t id : std::exchange(of_source, {})) {
      its_words.push_back(entries[id].word);
      its_counts.push_back(std::exchange(entries[id].in_source, 0));
      counts[id] += its_counts.back();
    }
    result.sources.push_back(meter.balance(text.names[source], its_words, its_counts));
    result.corpus.unknown_tokens += result.sources.back().unknown_tokens;
  };

  std::array<DistinctRuns<3>, 2> trigrams;  // of words, and of sets
  std::array<DistinctRuns<2>, 2> bigrams;
  std::array<DistinctLines, 2> lines;
  PairCounter pairs;
  ThreadTeam team(execution.threads);
  std::size_t current = 0;
  text.read("evaluating", execution, [&](const Tokens& tokens, std::size_t source) {
    if (source != current) end_source(std::exchange(current, source));
    ids = {};
    tokens.walk([&](std::size_t i) { add_word(tokens[i]); },
                [&] {
                  for (auto& sequence : ids) sequence.push_back(kLineEdge);
                });
    team.run(counts_pairs ? 7 : 6, [&](std::size_t task, unsigned) {
      const std::size_t side = task % 2;
      if (task < 2) return trigrams[side].add(ids[side]);
      if (task < 4) return bigrams[side].add(ids[side]);
      task < 6 ? lines[side].add(ids[side]) : pairs.add(ids[2]);
    });
  });
  end_source(current);
  result.corpus.trigrams = {trigrams[0].count(), trigrams[1].count()};
  result.corpus.bigrams = {bigrams[0].count(), bigrams[1].count()};
  result.corpus.sentences = {lines[0].count(), lines[1].count()};
  result.corpus.vocabulary = sort_vocabulary(std::array{CountedWords{&words, counts}}, team);
  if (counts_pairs) {
    report_progress(execution, "listing bigrams", 0, 0);
    result.pairs = pairs.pairs();
  }
  return result;
}

}  // namespace divgroup
