#include "vocabulary/tally.hpp"

#include "vocabulary/sort_vocabulary.hpp"
#include "vocabulary/total_count.hpp"

namespace divgroup {

void Tally::add(Batch& batch) {
  for (const bool wait : {false, true}) {  // first the shards that no other thread holds
    for (std::size_t at = 0; at < kShards; ++at) {
      std::vector<HashedWord>& words = batch.of_shard_[at];
      if (words.empty()) continue;
      Shard& shard = shards_[at];
      const auto lock =
          wait ? std::unique_lock(shard.mutex) : std::unique_lock(shard.mutex, std::try_to_lock);
      if (!lock) continue;
      shard.index.for_each_prefetched(shard.words, words,
                                      [&](std::size_t i) { shard.add(words[i], 1); });
      words.clear();
    }
  }
}

void Tally::add(std::string_view word, std::uint64_t count) {
  const std::uint64_t hash = hash_word(word);
  Shard& shard = shards_[shard_of(hash)];
  const std::lock_guard lock(shard.mutex);
  shard.add({word, hash}, count);
}

Vocabulary Tally::vocabulary(ThreadTeam& team) const {
  std::vector<CountedWords> parts;
  for (const Shard& shard : shards_) parts.push_back({&shard.words, shard.counts});
  return sort_vocabulary(parts, team);
}

Vocabulary merge(std::span<const Vocabulary> parts, const Execution& execution) {
  std::vector<std::uint64_t> totals;
  for (const Vocabulary& part : parts) totals.push_back(part.total());
  total_count(totals);  // within the limit, no word's sum can wrap

  Tally tally;
  ThreadTeam team(execution.threads);
  for (const Vocabulary& part : parts) {
    for (std::size_t word = 0; word < part.size(); ++word) {
      tally.add(part.words()[word], part.counts()[word]);
    }
  }
  return tally.vocabulary(team);
}

}  // namespace divgroup
