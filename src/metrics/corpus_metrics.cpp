#include "metrics/corpus_metrics.hpp"

#include <array>
#include <span>
#include <vector>

#include "corpus/corpus_reader.hpp"
#include "corpus/tokens.hpp"
#include "support/progress.hpp"
#include "support/thread_team.hpp"
#include "vocabulary/sort_vocabulary.hpp"
#include "vocabulary/word_index.hpp"

namespace divgroup {
namespace {

constexpr std::uint32_t kLineEnd = kNoWord;

/// Counts the distinct runs of n ids within lines or, with n = 0, the distinct whole lines.
class DistinctRuns {
 public:
  explicit DistinctRuns(std::size_t n) : n_(n) {}

  /// Takes the next ids, with kLineEnd after each line.
  void add(std::span<const std::uint32_t> ids) {
    keys_.clear();
    for (const std::uint32_t id : ids) {
      if (id != kLineEnd) line_.push_back(id);
      if (n_ == 0 && id == kLineEnd && !line_.empty()) {
        // A line is known by a 128-bit hash: a collision is less likely than a hardware fault.
        const XXH128_hash_t hash = XXH3_128bits(line_.data(), line_.size() * sizeof id);
        keys_.append(reinterpret_cast<const char*>(&hash), sizeof hash);
      } else if (n_ > 0 && line_.size() == n_) {
        keys_.append(reinterpret_cast<const char*>(line_.data()), n_ * sizeof id);
        line_.erase(line_.begin());
      }
      if (id == kLineEnd) line_.clear();
    }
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
  std::size_t n_;
  std::vector<std::uint32_t> line_;  // the ids that the next run begins with
  std::string keys_;
  WordList seen_;
  WordIndex index_;
};

}  // namespace

CorpusEvaluation evaluate_text(const Grouping& grouping,
                               const std::vector<std::filesystem::path>& corpora,
                               const LineSource& lines, const Execution& execution) {
  const WordIndex in_grouping(grouping.words());
  const auto unknown = static_cast<std::uint32_t>(grouping.groups());
  WordList words;
  WordIndex in_corpus;
  std::vector<std::uint64_t> counts;
  std::vector<std::uint32_t> group_of;
  CorpusEvaluation result;

  std::array<std::vector<std::uint32_t>, 2> ids;  // of the chunk: as words, and as groups
  const auto add_word = [&](std::string_view word) {
    const std::uint32_t id = in_corpus.find_or_append(words, word);
    if (id == counts.size()) {
      const std::uint32_t known = in_grouping.find(grouping.words(), word);
      group_of.push_back(known == kNoWord ? unknown : grouping.group_of()[known]);
      counts.push_back(0);
    }
    ++counts[id];
    if (group_of[id] == unknown) ++result.unknown_tokens;
    ids[0].push_back(id);
    ids[1].push_back(group_of[id]);
  };

  std::array runs = {DistinctRuns(3), DistinctRuns(3), DistinctRuns(2),
                     DistinctRuns(2), DistinctRuns(0), DistinctRuns(0)};
  CorpusReader reader(corpora);
  ThreadTeam team(execution.threads);
  Tokens tokens;
  const auto add_chunk = [&](std::string_view chunk) {
    tokens.split(chunk);
    ids = {};
    tokens.walk([&](std::size_t i) { add_word(tokens[i]); },
                [&] {
                  for (auto& sequence : ids) sequence.push_back(kLineEnd);
                });
    team.run(runs.size(), [&](std::size_t i, unsigned) { runs[i].add(ids[i % 2]); });
  };
  std::string text;
  while (reader.next(text)) {
    report_progress(execution, "evaluating", reader.bytes_read(), reader.bytes());
    reader.pass_warnings(execution);
    add_chunk(text);
  }
  for (std::uint64_t bytes = 0; lines && lines(text); bytes += text.size()) {
    report_progress(execution, "evaluating", bytes, 0);
    if (!text.ends_with('\n')) text += '\n';
    for (std::string_view rest = text; !rest.empty();) add_chunk(take_chunk(rest));
  }
  result.trigrams = {runs[0].count(), runs[1].count()};
  result.bigrams = {runs[2].count(), runs[3].count()};
  result.sentences = {runs[4].count(), runs[5].count()};
  result.vocabulary = sort_vocabulary(std::array{CountedWords{&words, counts}}, team);
  return result;
}

CorpusEvaluation evaluate_corpus(const Grouping& grouping,
                                 const std::vector<std::filesystem::path>& corpora,
                                 const Execution& execution) {
  return evaluate_text(grouping, corpora, {}, execution);
}

}  // namespace divgroup
