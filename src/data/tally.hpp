#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string_view>
#include <vector>

#include "data/word_index.hpp"
#include "divgroup/vocabulary.hpp"
#include "support/thread_team.hpp"

namespace divgroup {

/// Word counts that many threads add to at once. Words are spread over shards by their hash, so
/// each is stored once however many threads there are, and a thread locks a shard once per batch.
class Tally {
 public:
  static constexpr std::size_t kShards = 64;

  /// Counts that one thread has collected. The words must live until add() has taken them.
  class Batch {
   public:
    void push_back(std::string_view word, std::uint64_t count) {
      const std::uint64_t hash = hash_word(word);
      Part& part = parts_[(hash >> 32) % kShards];
      part.words.emplace_back(word, hash);
      part.counts.push_back(count);
    }

   private:
    friend Tally;
    struct Part {
      std::vector<HashedWord> words;
      std::vector<std::uint64_t> counts;
    };
    std::array<Part, kShards> parts_;
  };

  /// Adds the batch's counts and empties it.
  void add(Batch& batch);

  /// The counts so far, by count descending, then bytes. No thread may be adding.
  [[nodiscard]] Vocabulary vocabulary(ThreadTeam& team) const;

 private:
  struct alignas(64) Shard {
    std::mutex mutex;
    WordList words;
    WordIndex index;
    std::vector<std::uint64_t> counts;
  };

  std::array<Shard, kShards> shards_;
};

}  // namespace divgroup
