#include "sampling/medoids/candidates.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace divgroup {
namespace {

/// One candidate in so many is drawn.
constexpr std::size_t kDrawnShare = 10;

constexpr std::size_t kCellSample = 4096;

/// The points nearest the means: one for each `cost_each` that the points around a mean cost.
std::vector<std::uint32_t> central_points(const MedoidContext& context,
                                          std::span<const std::uint32_t> all,
                                          const PickCells& cells,
                                          std::span<const std::uint32_t> costs,
                                          std::uint64_t cost_each, const std::vector<bool>& taken) {
  std::vector<std::uint32_t> cell_of(all.size());
  LargeVector<std::uint32_t> panels(all.size());
  context.for_each(all.size(), [&](std::size_t row) {
    cell_of[row] = cells.near.column(row, 0);
    panels[row] = cell_of[row] / kPanelColumns;
  });
  Sets means(cell_of, cells.tree.columns());
  means.thin(kCellSample);
  const Neighbours nearest_mean(context, means, all, std::move(panels), 1);
  context.for_each(all.size(),
                   [&](std::size_t row) { cell_of[row] = nearest_mean.column(row, 0); });

  const Sets around(cell_of, means.size());
  LargeVector<std::pair<double, std::uint32_t>> ranked(all.size());
  std::vector<std::size_t> quotas(around.size());
  const auto rank = [&](std::size_t cell) {
    if (around[cell].empty()) return;
    std::uint64_t cost = 0;
    double spread = 1;
    for (const std::uint32_t row : around[cell]) {
      cost += costs[row];
      spread += nearest_mean.squared(row, 0);
    }
    spread /= static_cast<double>(around[cell].size());
    auto* const begin = &ranked[around.starts[cell]];
    auto* end = begin;
    for (const std::uint32_t row : around[cell]) {
      if (!taken[row])
        *end++ = {-context.weight(row) / (nearest_mean.squared(row, 0) + spread), row};
    }
    const std::uint64_t share = std::max<std::uint64_t>(1, (cost + cost_each / 2) / cost_each);
    quotas[cell] = std::min(share, static_cast<std::uint64_t>(end - begin));
    std::partial_sort(begin, begin + quotas[cell], end);
  };
  context.for_each(around.size(), rank, 16);

  std::vector<std::uint32_t> central;
  for (std::size_t cell = 0; cell < around.size(); ++cell) {
    for (std::size_t at = 0; at < quotas[cell]; ++at)
      central.push_back(ranked[around.starts[cell] + at].second);
  }
  return central;
}

}  // namespace

std::vector<std::uint32_t> propose_candidates(MedoidContext& context,
                                              std::span<const std::uint32_t> all,
                                              std::span<const std::uint32_t> picks,
                                              const PickCells& cells, std::size_t wanted) {
  std::vector<bool> taken(all.size());
  for (const std::uint32_t pick : picks) taken[pick] = true;
  std::vector<std::uint32_t> proposed;
  const auto add = [&](std::uint32_t row) {
    if (!taken[row]) proposed.push_back(row);
    taken[row] = true;
  };
  if (picks.size() + wanted >= all.size()) {
    std::ranges::for_each(all, add);
    return proposed;
  }

  std::vector<std::uint32_t> costs(all.size());
  context.for_each(all.size(), [&](std::size_t row) { costs[row] = cells.least_cost(row); });
  const std::uint64_t total = std::accumulate(costs.begin(), costs.end(), std::uint64_t{0});
  const std::size_t drawn = 1 + wanted / kDrawnShare;
  std::ranges::for_each(
      central_points(context, all, cells, costs, 1 + total / (wanted - drawn), taken), add);
  const std::uint64_t step = 1 + total / drawn;
  std::uint64_t sum = context.random.below(step);
  for (const std::uint32_t row : all) {
    sum += costs[row];
    if (sum < step) continue;
    add(row);
    sum %= step;
  }
  return proposed;
}

}  // namespace divgroup
