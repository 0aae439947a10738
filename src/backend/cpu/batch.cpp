#include "backend/cpu/batch.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

namespace divgroup::cpu {
namespace {

constexpr std::size_t kRowsPerTask = 1 << 11;

Standing standing_of(const Panels& live, std::size_t slot) {
  return {live.nearest[slot], live.positions[slot], static_cast<std::uint32_t>(slot)};
}

/// A standing with a few more than `size` rows below it, judged from a sample.
Standing estimate_horizon(const Panels& live, std::size_t size) {
  const std::size_t step = 1 + std::max(size / 32, live.size() / 1024);
  std::vector<Standing> sample;
  for (std::size_t slot = 0; slot < live.size(); slot += step) {
    sample.push_back(standing_of(live, slot));
  }
  const std::size_t rank = (size + size / 4) / step + 4;
  if (rank >= sample.size()) return {};
  std::ranges::nth_element(sample, sample.begin() + static_cast<std::ptrdiff_t>(rank));
  return sample[rank];
}

}  // namespace

Batch choose_batch(const Panels& live, std::size_t size, ThreadTeam& team) {
  Batch batch{.candidates = {}, .cutoff = estimate_horizon(live, size)};
  std::vector<std::vector<Standing>> found(live.size() / kRowsPerTask + 1);
  team.run_ranges(live.size(), kRowsPerTask, [&](std::size_t begin, std::size_t end, unsigned) {
    const Standing horizon = batch.cutoff;
    for (std::size_t slot = begin; slot < end; ++slot) {
      if (live.nearest[slot] <= horizon.nearest && standing_of(live, slot) < horizon) {
        found[begin / kRowsPerTask].push_back(standing_of(live, slot));
      }
    }
  });
  std::vector<Standing>& candidates = batch.candidates;
  for (const auto& part : found) candidates.insert(candidates.end(), part.begin(), part.end());
  std::ranges::sort(candidates);
  if (candidates.size() > size) {
    batch.cutoff = candidates[size];
    candidates.resize(size);
  }
  return batch;
}

std::vector<std::uint32_t> resolve_batch(const Batch& batch, std::span<const Conflict> conflicts) {
  std::vector<std::uint32_t> first_conflict(batch.candidates.size(), kNone);  // linked lists
  std::vector<std::uint32_t> next_conflict(conflicts.size());
  for (std::uint32_t at = 0; at < conflicts.size(); ++at) {
    next_conflict[at] = std::exchange(first_conflict[conflicts[at].picked], at);
  }
  std::vector<Standing> now = batch.candidates;  // with `slot` as the index in the batch
  for (std::uint32_t index = 0; index < now.size(); ++index) now[index].slot = index;
  const std::vector<Standing> at_first = now;

  // Standings only rise. A raised one is queued again, and its older entries are passed over.
  std::priority_queue<Standing, std::vector<Standing>, std::greater<>> raised;
  std::vector<std::uint32_t> order;
  for (std::size_t next = 0; next < at_first.size() || !raised.empty();) {
    const bool from_queue =
        next == at_first.size() || (!raised.empty() && raised.top() < at_first[next]);
    const Standing winner = from_queue ? raised.top() : at_first[next++];
    if (from_queue) raised.pop();
    if (winner != now[winner.slot]) continue;
    order.push_back(winner.slot);
    now[winner.slot] = {};  // the highest standing, which no conflict raises
    for (std::uint32_t at = first_conflict[winner.slot]; at != kNone; at = next_conflict[at]) {
      const Conflict& conflict = conflicts[at];
      Standing& other = now[conflict.other];
      if (conflict.similarity <= other.nearest) continue;
      other.nearest = conflict.similarity;
      if (other < batch.cutoff) raised.push(other);
    }
  }
  return order;
}

}  // namespace divgroup::cpu
