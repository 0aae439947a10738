#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string_view>
#include <vector>

#include "divgroup/vocabulary.hpp"
#include "support/thread_team.hpp"
#include "vocabulary/word_index.hpp"

namespace divgroup {

/// Word counts that many threads add to at once. Words are spread over shards by their hash, so
/// each is stored once however many threads there are, and a thread locks a shard once per batch.
class Tally {
 public:
  static constexpr std::size_t kShards = 64;

  /// Occurrences that one thread has collected. The words must live until add() has taken them.
  class alignas(64) Batch {
   public:
    void push_back(std::string_view word) {
      const std::uint64_t hash = hash_word(word);
      of_shard_[shard_of(hash)].emplace_back(word, hash);
    }

   private:
    friend Tally;
    std::array<std::vector<HashedWord>, kShards> of_shard_;
  };

  /// Counts the batch and empties it.
  void add(Batch& batch);

  void add(std::string_view word, std::uint64_t count);

  /// The counts so far, by count descending, then bytes. No thread may be adding.
  [[nodiscard]] Vocabulary vocabulary(ThreadTeam& team) const;

 private:
  struct alignas(64) Shard {
    std::mutex mutex;
    WordList words;
    WordIndex index;
    std::vector<std::uint64_t> counts;

    void add(const HashedWord& word, std::uint64_t count) {
      const std::uint32_t id = index.find_or_append(words, word);
      if (id == counts.size()) counts.push_back(0);
      counts[id] += count;
    }
  };

  static std::size_t shard_of(std::uint64_t hash) { return (hash >> 32) % kShards; }

  std::array<Shard, kShards> shards_;
};

}  // namespace divgroup
