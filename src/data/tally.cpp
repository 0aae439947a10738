#include "data/tally.hpp"

#include "data/sort_vocabulary.hpp"

namespace divgroup {

void Tally::add(Batch& batch) {
  std::vector<std::uint32_t> ids;
  for (const bool wait : {false, true}) {  // first the shards that no other thread holds
    for (std::size_t at = 0; at < kShards; ++at) {
      Batch::Part& part = batch.parts_[at];
      if (part.words.empty()) continue;
      Shard& shard = shards_[at];
      const auto lock =
          wait ? std::unique_lock(shard.mutex) : std::unique_lock(shard.mutex, std::try_to_lock);
      if (!lock) continue;
      shard.index.find_or_append_all(shard.words, part.words, ids);
      shard.counts.resize(shard.words.size());
      for (std::size_t i = 0; i < ids.size(); ++i) shard.counts[ids[i]] += part.counts[i];
      part.words.clear();
      part.counts.clear();
    }
  }
}

Vocabulary Tally::vocabulary(ThreadTeam& team) const {
  std::vector<CountedWords> parts;
  parts.reserve(kShards);
  for (const Shard& shard : shards_) parts.push_back({&shard.words, shard.counts});
  return sort_vocabulary(parts, team);
}

}  // namespace divgroup
