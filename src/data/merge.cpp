#include "data/merge.hpp"

#include <utility>
#include <vector>

#include "data/renumber.hpp"
#include "data/tally.hpp"
#include "data/total_count.hpp"

namespace divgroup {

Vocabulary merge_counts(std::span<const Vocabulary> parts, ThreadTeam& team) {
  std::vector<std::uint64_t> totals;
  for (const Vocabulary& part : parts) totals.push_back(part.total());
  total_count(totals);  // within the limit, no word's sum can wrap

  Tally tally;
  std::vector<Tally::Batch> batches(team.size());
  for (const Vocabulary& part : parts) {
    team.run_ranges(part.size(), 1 << 16, [&](std::size_t begin, std::size_t end, unsigned thread) {
      for (std::size_t word = begin; word < end; ++word) {
        batches[thread].push_back(part.words()[word], part.counts()[word]);
      }
      tally.add(batches[thread]);
    });
  }
  return tally.vocabulary(team);
}

Vocabulary merge(std::span<const Vocabulary> parts, const Execution& execution) {
  ThreadTeam team(execution.threads);
  Vocabulary sum = merge_counts(parts, team);
  std::size_t size = 0;
  for (const Vocabulary& part : parts) size += part.neighbours().size();
  if (size == 0) return sum;

  const WordIndex index(sum.words());
  std::vector<NeighbourPair> pairs;
  pairs.reserve(size);
  for (const Vocabulary& part : parts) {
    append_renumbered(part.neighbours(), places_among(sum.words(), index, part.words(), team),
                      pairs);
  }
  return with_neighbours(std::move(sum), pairs);
}

}  // namespace divgroup
