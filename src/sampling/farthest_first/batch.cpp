#include "sampling/farthest_first/batch.hpp"

#include <queue>
#include <utility>

namespace divgroup {

std::vector<Turn> resolve_batch(const Batch& batch, std::span<const Conflict> conflicts) {
  const std::vector<Standing>& candidates = batch.candidates;
  // Each candidate's conflicts form a linked list. Link 2 i is conflict i's first, and 2 i + 1 its
  // second.
  std::vector<std::uint32_t> first_link(candidates.size(), kNone);
  std::vector<std::uint32_t> next_link(2 * conflicts.size());
  for (std::uint32_t link = 0; link < next_link.size(); ++link) {
    const Conflict& conflict = conflicts[link / 2];
    next_link[link] =
        std::exchange(first_link[link % 2 == 0 ? conflict.first : conflict.second], link);
  }
  std::vector<Turn> now;
  now.reserve(candidates.size());
  for (const Standing& candidate : candidates) now.push_back({candidate});

  // Gaps only fall. A candidate that falls back is queued again, and its older entries are skipped.
  using Entry = std::pair<Standing, std::uint32_t>;
  const auto behind = [](const Entry& a, const Entry& b) { return ahead(b.first, a.first); };
  std::priority_queue<Entry, std::vector<Entry>, decltype(behind)> fallen(behind);
  std::vector<Turn> turns;
  for (std::uint32_t next = 0; next < candidates.size() || !fallen.empty();) {
    const bool from_queue = next == candidates.size() ||
                            (!fallen.empty() && ahead(fallen.top().first, candidates[next]));
    const auto [standing, winner] = from_queue ? fallen.top() : Entry(candidates[next], next);
    from_queue ? fallen.pop() : static_cast<void>(++next);
    if (standing != now[winner].standing) continue;
    turns.push_back(std::exchange(now[winner], {}));  // no conflict lowers kNoGap
    for (std::uint32_t link = first_link[winner]; link != kNone; link = next_link[link]) {
      const Conflict& conflict = conflicts[link / 2];
      const std::uint32_t index = link % 2 == 0 ? conflict.second : conflict.first;
      Turn& other = now[index];
      if (conflict.gap >= other.standing.gap) continue;
      other.standing.gap = conflict.gap;
      other.after = static_cast<std::uint32_t>(turns.size() - 1);
      if (ahead(other.standing, batch.cutoff)) fallen.emplace(other.standing, index);
    }
  }
  return turns;
}

}  // namespace divgroup
