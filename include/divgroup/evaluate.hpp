#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "divgroup/corpus.hpp"
#include "divgroup/entropy.hpp"
#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"
#include "divgroup/grouping.hpp"
#include "divgroup/report.hpp"
#include "divgroup/vectors.hpp"
#include "divgroup/vocabulary.hpp"

// How good a grouping is. Each function throws InputError if its arguments do not fit together.
namespace divgroup {

/// A grouping's words in its order, then the counted words that it lacks, in kNoGroup.
struct CountedGrouping {
  WordList words;
  std::vector<std::uint64_t> counts;    ///< 0 for a word that the vocabulary lacks.
  std::vector<std::uint32_t> group_of;  ///< `per_word` ids for each word in turn.
  std::uint64_t unknown_tokens = 0;     ///< Those of the words in no group.
  std::size_t per_word = 1;
};

/// Joins a grouping and counts by word, for `scan` or, up to `grouping.size()`, evaluate_balance.
DIVGROUP_API CountedGrouping join_counts(const Grouping& grouping, const Vocabulary& vocabulary);

struct Balance {
  double entropy_bits = 0;
  double bound_bits = 0;
  std::vector<std::uint64_t> loads;  ///< The tokens of each group.
  std::vector<std::uint32_t> sizes;  ///< The words of each group.
};

/// How evenly a grouping spreads the tokens. Every word must have `per_word` groups, and counts
/// in each, so the entropy and its bound are over `per_word` times the tokens.
DIVGROUP_API Balance evaluate_balance(std::span<const std::uint64_t> counts,
                                      std::span<const std::uint32_t> group_of, std::size_t groups,
                                      std::size_t per_word = 1);

/// The paper's measure of diversity: the mean cosine distance over the pairs in a group, averaged
/// over the groups that have at least two words with vectors. Empty if there is no such group.
DIVGROUP_API std::optional<double> mean_intra_distance(const Vectors& vectors,
                                                       std::span<const std::uint32_t> group_of,
                                                       std::size_t groups,
                                                       std::size_t per_word = 1);

/// How many different sequences of some kind a corpus has, and how many are left once encoded.
struct Distinct {
  std::uint64_t as_words = 0;
  std::uint64_t as_groups = 0;

  bool operator==(const Distinct&) const = default;
};

struct CorpusEvaluation {
  Vocabulary vocabulary;  ///< As count_words gives it.
  std::uint64_t unknown_tokens = 0;
  Distinct bigrams;  ///< N-grams stay within a line.
  Distinct trigrams;
  Distinct sentences;  ///< Lines that are not blank.
};

/// What encoding would do to a corpus, with one id for all unknown words, and one for each set of
/// groups where a word has several. It reads each file once. Memory grows with the number of
/// distinct n-grams.
DIVGROUP_API CorpusEvaluation evaluate_corpus(const Grouping& grouping,
                                              const std::vector<std::filesystem::path>& corpora,
                                              const Execution& execution = {});
DIVGROUP_API CorpusEvaluation evaluate_corpus(const Grouping& grouping,
                                              const std::vector<std::filesystem::path>& corpora,
                                              const CorpusOptions& options,
                                              const Execution& execution);

struct NamedCounts {
  std::string name;
  const Vocabulary* counts = nullptr;
};

/// What to measure a grouping on. The counts, the corpora, the lines and the sources add up, and
/// without any of them each word counts 1. Each is also a source of its own, unless it is empty.
struct EvaluateOptions {
  const Vocabulary* counts = nullptr;
  std::vector<std::filesystem::path> corpora = {};
  LineSource lines = {};
  const Vectors* vectors = nullptr;  ///< A row for each word of the grouping; see join_vectors().
  bool scan = false;                 ///< Whether to find the best operations left, if K = 1.
  std::vector<NamedCounts> sources = {};  ///< One without words is skipped, with a note.

  /// Text to measure Recovery on. The corpora and the lines train its model.
  std::vector<std::filesystem::path> held_out = {};
  LineSource held_out_lines = {};

  CorpusOptions corpus_options = {};  ///< For the corpora, the lines and the held-out text.
};

/// The most groups for which each source's loads are kept, and drawn.
inline constexpr std::size_t kMostExperts = 1024;

/// How evenly a grouping spreads the known tokens of one source.
struct SourceBalance {
  std::string name;
  std::uint64_t tokens = 0;  ///< Unknown ones included.
  std::uint64_t unknown_tokens = 0;
  double entropy_bits = 0;
  double bound_bits = 0;
  double busiest = 0;        ///< The largest load over the mean; 0 if no token is known.
  double busiest_floor = 0;  ///< The least that the commonest word allows it to be.

  /// `busiest` under round-robin, which sends token id i to the groups i, i + 1 and so on, modulo
  /// their number. Where the words are not token ids, i is a word's row.
  double round_robin_busiest = 0;

  /// The tokens of each group. Both are empty if no token is known, or past kMostExperts groups.
  std::vector<std::uint64_t> loads = {};
  std::vector<std::uint64_t> round_robin_loads = {};
};

/// How many known tokens of held-out text come back wrong when its ids are decoded: by Viterbi with
/// a beam of 8, under an interpolated Kneser-Ney model of word bigrams with a discount of 0.75.
struct Recovery {
  std::uint64_t tokens = 0;
  std::uint64_t errors = 0;

  bool operator==(const Recovery&) const = default;
};

struct Evaluation {
  CountedGrouping joined;
  Balance balance;                            ///< Over the tokens of the grouping's words.
  std::optional<double> mean_intra_distance;  ///< With vectors.
  std::optional<CorpusEvaluation> corpus;     ///< With corpora or lines.
  std::optional<ScanResult> scan;             ///< Its words are indices into `joined.words`.
  Report report;                              ///< What `divgroup eval` prints.

  /// With two or more: the corpora, the lines, the counts, then EvaluateOptions::sources.
  std::vector<SourceBalance> sources;
  std::optional<Recovery> recovery;  ///< With held-out text.

  /// In place of `sources`, where one source was counted for a grouping of token ids.
  std::optional<SourceBalance> lone_source;
};

/// Every measure above that the options allow.
DIVGROUP_API Evaluation evaluate(const Grouping& grouping, const EvaluateOptions& options = {},
                                 const Execution& execution = {});

/// One page with the report, plots and sample groups. It needs no other file and runs no script.
DIVGROUP_API std::string html_report(const Evaluation& evaluation, std::string_view title);

}  // namespace divgroup
