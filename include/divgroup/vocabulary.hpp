#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "divgroup/corpus.hpp"
#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"
#include "divgroup/values.hpp"
#include "divgroup/words.hpp"

namespace divgroup {

/// Stands for the start or the end of a line in a NeighbourPair.
inline constexpr std::uint32_t kLineEdge = kNoWord;

/// How often one word is followed by another, each given by its index.
struct NeighbourPair {
  std::uint32_t left = kLineEdge;
  std::uint32_t right = kLineEdge;
  std::uint64_t count = 0;

  bool operator==(const NeighbourPair&) const = default;
};

/// Distinct words and how often each occurs. A word's index is its id in every method.
class DIVGROUP_API Vocabulary {
 public:
  Vocabulary() = default;

  /// The words must be distinct. Throws InputError if the sizes differ or the counts add up to more
  /// than limits::kTotalCount.
  Vocabulary(WordList words, std::vector<std::uint64_t> counts);

  /// With neighbours, in any order; repeated pairs add up. A word's pairs on either side may come
  /// to less than its count, where the rest are not known, but not to more.
  Vocabulary(WordList words, std::vector<std::uint64_t> counts,
             const std::vector<NeighbourPair>& pairs);

  /// Each word counts 1, as it does where there are no counts.
  static Vocabulary once_each(WordList words);

  [[nodiscard]] std::size_t size() const { return counts_.size(); }
  [[nodiscard]] const WordList& words() const& { return words_; }
  [[nodiscard]] WordList words() && { return std::move(words_); }
  [[nodiscard]] std::span<const std::uint64_t> counts() const& { return counts_; }
  [[nodiscard]] Values<std::uint64_t> counts() const&& {
    return Values<std::uint64_t>::copy_of(counts());
  }
  [[nodiscard]] std::uint64_t total() const { return total_; }

  /// By left word, then right word. Empty unless they were counted.
  [[nodiscard]] std::span<const NeighbourPair> neighbours() const& { return neighbours_; }
  [[nodiscard]] Values<NeighbourPair> neighbours() const&& {
    return Values<NeighbourPair>::copy_of(neighbours());
  }

  bool operator==(const Vocabulary&) const = default;

 private:
  WordList words_;
  std::vector<std::uint64_t> counts_;
  std::uint64_t total_ = 0;
  std::vector<NeighbourPair> neighbours_;
};

/// Counts the words, which are the byte strings between ASCII white space, of plain or compressed
/// files; "-" is standard input. The order is count descending, then bytes. Memory grows with the
/// vocabulary, not with the corpus. Counting runs on the CPU whatever the device.
DIVGROUP_API Vocabulary count_words(const std::vector<std::filesystem::path>& corpora,
                                    const Execution& execution = {});
DIVGROUP_API Vocabulary count_words(const std::vector<std::filesystem::path>& corpora,
                                    const CorpusOptions& options, const Execution& execution);

/// Counts text that is already in memory, as count_words counts files with CorpusFormat::kText. One
/// thread at a time may use a counter.
class DIVGROUP_API WordCounter {
 public:
  WordCounter();
  WordCounter(WordCounter&&) noexcept;
  WordCounter& operator=(WordCounter&&) noexcept;
  ~WordCounter();

  /// Counts the words of some lines. The end of the text ends a word.
  void add(std::string_view text);

  [[nodiscard]] Vocabulary vocabulary(const Execution& execution = {}) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// count_words, with every pair of neighbours within a line. Memory grows with the distinct pairs.
DIVGROUP_API Vocabulary count_neighbours(const std::vector<std::filesystem::path>& corpora,
                                         const Execution& execution = {});
DIVGROUP_API Vocabulary count_neighbours(const std::vector<std::filesystem::path>& corpora,
                                         const CorpusOptions& options, const Execution& execution);

/// A WordCounter that counts as count_neighbours does.
class DIVGROUP_API NeighbourCounter {
 public:
  NeighbourCounter();
  NeighbourCounter(NeighbourCounter&&) noexcept;
  NeighbourCounter& operator=(NeighbourCounter&&) noexcept;
  ~NeighbourCounter();

  /// Counts some lines. The end of the text ends a line.
  void add(std::string_view text);

  [[nodiscard]] Vocabulary vocabulary(const Execution& execution = {}) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Counts sequences of token ids. One thread at a time may use a counter.
class DIVGROUP_API TokenIdCounter {
 public:
  explicit TokenIdCounter(bool neighbours = false);
  TokenIdCounter(TokenIdCounter&&) noexcept;
  TokenIdCounter& operator=(TokenIdCounter&&) noexcept;
  ~TokenIdCounter();

  /// Counts one sequence, as a line. Throws InputError unless the ids are below limits::kWords.
  void add(std::span<const std::uint32_t> sequence);

  /// As by_token_id() gives it.
  [[nodiscard]] Vocabulary vocabulary() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Gives each token id from 0 to the largest a row, in that order, and adds rows up to
/// `least_size`. The words are WordList::numerals, a missing id counts 0, and neighbours are kept.
/// Throws InputError unless every word is a plain decimal id below limits::kWords.
DIVGROUP_API Vocabulary by_token_id(Vocabulary vocabulary, std::size_t least_size = 0);

/// Adds vocabularies up, such as those of a corpus's shards, with any neighbours. The order is that
/// of count_words.
DIVGROUP_API Vocabulary merge(std::span<const Vocabulary> parts, const Execution& execution = {});

/// Whether the numbers are all different and nearly consecutive from 0 or 1, as a tokenizer's ids
/// are and counts hardly ever.
DIVGROUP_API bool look_like_ids(std::span<const std::uint64_t> counts);

struct PruneOptions {
  std::uint64_t min_count = 0;
  /// Keep at most this many words: the most frequent, and the earliest among equals.
  std::size_t max_words = std::numeric_limits<std::size_t>::max();
};

/// Drops rare words, and the pairs that they are in. Those that stay keep their order.
DIVGROUP_API Vocabulary prune(Vocabulary vocabulary, const PruneOptions& options);

}  // namespace divgroup
