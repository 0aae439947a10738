#include "metrics/corpus_metrics.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "metrics/source_balance.hpp"
#include "support/thread_team.hpp"
#include "vocabulary/pair_counter.hpp"
#include "vocabulary/sort_vocabulary.hpp"
#include "vocabulary/word_index.hpp"

namespace divgroup {
namespace {

/// Counts the distinct runs of n ids within lines or, with n = 0, the distinct whole lines.
class DistinctRuns {
 public:
  explicit DistinctRuns(std::size_t n) : n_(n) {}

  /// Takes the next ids, with kLineEdge after each line.
  void add(std::span<const std::uint32_t> ids) {
    keys_.clear();
    n_ == 0 ? take_lines(ids) : take_runs(ids);
    const std::size_t key_bytes = n_ == 0 ? sizeof(XXH128_hash_t) : n_ * sizeof(std::uint32_t);
    std::vector<HashedWord> batch;
    for (std::size_t at = 0; at < keys_.size(); at += key_bytes) {
      batch.emplace_back(std::string_view(keys_).substr(at, key_bytes));
    }
    std::vector<std::uint32_t> indices;
    index_.find_or_append_all(seen_, batch, indices);
  }

  [[nodiscard]] std::uint64_t count() const { return seen_.size(); }

 private:
  void take_runs(std::span<const std::uint32_t> ids) {
    for (const std::uint32_t id : ids) {
      if (id == kLineEdge) {
        run_.clear();
      } else if (run_.push_back(id); run_.size() == n_) {
        keys_.append(reinterpret_cast<const char*>(run_.data()), n_ * sizeof id);
        run_.erase(run_.begin());
      }
    }
  }

  /// A line is known by a 128-bit hash: a collision is less likely than a hardware fault.
  void take_lines(std::span<const std::uint32_t> ids) {
    while (!ids.empty()) {
      const std::span part(ids.begin(), std::ranges::find(ids, kLineEdge));
      if (!part.empty()) {
        if (!std::exchange(in_line_, true)) XXH3_128bits_reset(&line_);
        XXH3_128bits_update(&line_, part.data(), part.size_bytes());
      }
      if (part.size() == ids.size()) return;
      ids = ids.subspan(part.size() + 1);
      if (!std::exchange(in_line_, false)) continue;
      const XXH128_hash_t hash = XXH3_128bits_digest(&line_);
      keys_.append(reinterpret_cast<const char*>(&hash), sizeof hash);
    }
  }

  XXH3_state_t line_ = {};
  bool in_line_ = false;
  std::size_t n_;
  std::vector<std::uint32_t> run_;  // the ids that the next run begins with
  std::string keys_;
  WordList seen_;
  WordIndex index_;
};

}  // namespace

TextMeasures evaluate_text(const Grouping& grouping, const GroupSets& sets, TextReader& text,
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
    result.sources.push_back(balance_of_source(text.name(source), grouping, its_words, its_counts));
    result.corpus.unknown_tokens += result.sources.back().unknown_tokens;
  };

  std::array runs = {DistinctRuns(3), DistinctRuns(3), DistinctRuns(2),
                     DistinctRuns(2), DistinctRuns(0), DistinctRuns(0)};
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
    team.run(runs.size() + (counts_pairs ? 1 : 0), [&](std::size_t i, unsigned) {
      i < runs.size() ? runs[i].add(ids[i % 2]) : pairs.add(ids[2]);
    });
  });
  end_source(current);
  result.corpus.trigrams = {runs[0].count(), runs[1].count()};
  result.corpus.bigrams = {runs[2].count(), runs[3].count()};
  result.corpus.sentences = {runs[4].count(), runs[5].count()};
  result.corpus.vocabulary = sort_vocabulary(std::array{CountedWords{&words, counts}}, team);
  if (counts_pairs) {
    std::vector<std::uint32_t> same_ids(grouping.size() + 1);
    std::iota(same_ids.begin(), same_ids.end(), 0);
    result.pairs = pairs.pairs(same_ids);
  }
  return result;
}

CorpusEvaluation evaluate_corpus(const Grouping& grouping,
                                 const std::vector<std::filesystem::path>& corpora,
                                 const Execution& execution) {
  TextReader text(corpora, {});
  return evaluate_text(grouping, GroupSets(grouping), text, false, execution).corpus;
}

}  // namespace divgroup
