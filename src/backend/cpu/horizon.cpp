#include "backend/cpu/horizon.hpp"

#include <algorithm>

#include "support/rounding.hpp"

namespace divgroup::cpu {

std::vector<std::uint32_t> rows_ahead_of(std::span<const Priority> priorities, Place horizon,
                                         ThreadTeam& team) {
  constexpr std::size_t kRowsPerTask = 1 << 12;
  std::vector<std::vector<std::uint32_t>> found(divide_up(priorities.size(), kRowsPerTask));
  team.run_ranges(
      priorities.size(), kRowsPerTask, [&](std::size_t begin, std::size_t end, unsigned) {
        std::uint32_t rows[kRowsPerTask];
        std::size_t count = 0;
        const std::size_t ties_end = std::clamp<std::size_t>(horizon.position, begin, end);
        const auto collect = [&](std::size_t from, std::size_t to,
                                 Priority least) {  // with no branch
          for (std::size_t row = from; row < to; ++row) {
            rows[count] = static_cast<std::uint32_t>(row);
            count += priorities[row] > least ? 1 : 0;
          }
        };
        collect(begin, ties_end, std::max(horizon.priority, kNoGap + 1) - 1);
        collect(ties_end, end, horizon.priority);
        found[begin / kRowsPerTask].assign(rows, rows + count);
      });
  std::vector<std::uint32_t> all;
  for (const auto& part : found) all.insert(all.end(), part.begin(), part.end());
  return all;
}

Place estimate_horizon(std::span<const Priority> priorities, std::size_t rows) {
  const auto [step, rank] = HorizonSample(priorities.size(), rows);
  std::vector<Place> sample;
  for (std::size_t position = 0; position < priorities.size(); position += step) {
    if (priorities[position] != kNoGap)
      sample.push_back({priorities[position], static_cast<std::uint32_t>(position)});
  }
  if (rank >= sample.size()) return {};
  std::nth_element(sample.begin(), sample.begin() + static_cast<std::ptrdiff_t>(rank), sample.end(),
                   [](const Place& a, const Place& b) { return ahead(a, b); });
  return sample[rank];
}

}  // namespace divgroup::cpu
