#include "backend/cpu/horizon.hpp"

#include <algorithm>
#include <utility>

#include "support/rounding.hpp"

namespace divgroup::cpu {

RowPieces rows_ahead_of(std::span<const Priority> priorities, Place horizon, ThreadTeam& team) {
  constexpr std::size_t kRowsAtOnce = 1 << 12;
  constexpr std::size_t kMostPieces = 32;
  const std::size_t piece = std::max(kRowsAtOnce, divide_up(priorities.size(), kMostPieces));
  RowPieces found(divide_up(priorities.size(), piece));
  team.run_ranges(priorities.size(), piece, [&](std::size_t first, std::size_t last, unsigned) {
    std::vector<std::uint32_t> kept;
    std::uint32_t rows[kRowsAtOnce];
    for (std::size_t begin = first; begin < last; begin += kRowsAtOnce) {
      const std::size_t end = std::min(last, begin + kRowsAtOnce);
      const std::size_t ties_end = std::clamp<std::size_t>(horizon.position, begin, end);
      std::size_t count = 0;
      const auto collect = [&](std::size_t from, std::size_t to, Priority least) {
        for (std::size_t row = from; row < to; ++row) {  // with no branch
          rows[count] = static_cast<std::uint32_t>(row);
          count += priorities[row] > least ? 1 : 0;
        }
      };
      collect(begin, ties_end, std::max(horizon.priority, kNoGap + 1) - 1);
      collect(ties_end, end, horizon.priority);
      kept.insert(kept.end(), rows, rows + count);
    }
    found[first / piece] = std::move(kept);
  });
  return found;
}

/// The rank is small, so few of the sample pass the foremost so far. A later one loses a tie.
Place estimate_horizon(std::span<const Priority> priorities, std::size_t rows) {
  const HorizonSample sample(priorities.size(), rows);
  std::vector<Place> foremost(sample.rank + 1);
  for (std::size_t position = 0; position < priorities.size(); position += sample.step) {
    __builtin_prefetch(&priorities[std::min(position + 24 * sample.step, priorities.size() - 1)]);
    const Priority priority = priorities[position];
    std::size_t at = sample.rank;
    if (priority <= foremost[at].priority) continue;
    for (; at > 0 && foremost[at - 1].priority < priority; --at) foremost[at] = foremost[at - 1];
    foremost[at] = {priority, static_cast<std::uint32_t>(position)};
  }
  return foremost.back();
}

}  // namespace divgroup::cpu
