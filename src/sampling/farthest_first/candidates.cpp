#include "sampling/farthest_first/candidates.hpp"

#include <algorithm>
#include <queue>
#include <utility>

namespace divgroup {

std::vector<Turn> resolve_round(const Round& round, const Ranking& ranking) {
  const std::vector<Standing>& candidates = round.candidates.standings;
  const std::vector<Conflict>& conflicts = round.conflicts;
  // Each candidate's conflicts form a linked list. Link 2 i is conflict i's first, and 2 i + 1 its
  // second.
  std::vector<std::uint32_t> first_link(candidates.size(), kNone);
  std::vector<std::uint32_t> next_link(2 * conflicts.size());
  for (std::uint32_t link = 0; link < next_link.size(); ++link) {
    const Conflict& conflict = conflicts[link / 2];
    next_link[link] =
        std::exchange(first_link[link % 2 == 0 ? conflict.first : conflict.second], link);
  }
  using Entry = std::pair<Place, std::uint32_t>;
  std::vector<Turn> now(candidates.size());
  std::vector<Place> places(candidates.size());
  std::vector<Entry> line(candidates.size());
  for (std::uint32_t index = 0; index < candidates.size(); ++index) {
    const Place place = ranking.place_of(candidates[index].position, candidates[index].gap);
    now[index] = {candidates[index], round.candidates.owners[index]};
    places[index] = place;
    line[index] = {place, index};
  }
  const auto behind = [](const Entry& a, const Entry& b) { return ahead(b.first, a.first); };
  if (ranking.scored())
    std::ranges::sort(line, [&](const Entry& a, const Entry& b) { return behind(b, a); });

  // Gaps only fall. A candidate that falls back is queued again, and its older entries are skipped.
  std::priority_queue<Entry, std::vector<Entry>, decltype(behind)> fallen(behind);
  std::vector<Turn> turns;
  turns.reserve(candidates.size());
  for (std::uint32_t next = 0; next < line.size() || !fallen.empty();) {
    const bool from_queue =
        next == line.size() || (!fallen.empty() && behind(line[next], fallen.top()));
    const auto [place, winner] = from_queue ? fallen.top() : line[next];
    from_queue ? fallen.pop() : static_cast<void>(++next);
    if (place != places[winner]) continue;
    turns.push_back(std::exchange(now[winner], {}));  // no conflict lowers kNoGap
    for (std::uint32_t link = first_link[winner]; link != kNone; link = next_link[link]) {
      const Conflict& conflict = conflicts[link / 2];
      const std::uint32_t index = link % 2 == 0 ? conflict.second : conflict.first;
      Turn& other = now[index];
      if (conflict.gap >= other.standing.gap) continue;
      other.standing.gap = conflict.gap;
      other.after = static_cast<std::uint32_t>(turns.size() - 1);
      const Place lower = ranking.place_of(other.standing.position, conflict.gap);
      if (lower != std::exchange(places[index], lower) && ahead(lower, round.candidates.cutoff))
        fallen.emplace(lower, index);
    }
  }
  return turns;
}

}  // namespace divgroup
