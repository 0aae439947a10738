#include <algorithm>
#include <atomic>
#include <cmath>

#include "backend/standings.hpp"
#include "sampling/direct/float_rows.hpp"

namespace divgroup {
namespace {

/// Calls `use(other, distance)` for the other points, while `wanted()`. It starts from the next, as
/// neighbouring tokens are often alike.
template <class Wanted, class Use>
void meet_others(const FloatRows& rows, std::span<const std::uint32_t> points_twice, std::size_t at,
                 const Wanted& wanted, const Use& use) {
  auto others = points_twice.subspan(at + 1, points_twice.size() / 2 - 1);
  while (!others.empty() && wanted()) {
    const auto some = others.first(std::min(others.size(), cpu::kRowsMet));
    others = others.subspan(some.size());
    float distances[cpu::kRowsMet];
    rows.measure(points_twice[at], some, distances);
    for (std::size_t i = 0; i < some.size(); ++i) use(some[i], distances[i]);
  }
}

}  // namespace

/// A row is out as soon as it has a neighbour nearer than some other row's nearest.
std::uint32_t most_isolated(const FloatRows& rows, const ExactGap& exact, ThreadTeam& team,
                            const Tick& tick) {
  std::vector<std::uint32_t> points;
  for (std::uint32_t at = 0; at < 2 * rows.size(); ++at) {
    if (!rows.vanishes(at % rows.size())) points.push_back(at % rows.size());
  }
  const std::size_t count = points.size() / 2;
  std::vector<float> nearest(count);
  std::vector<std::atomic<float>> seen_by_others(rows.size());
  for (auto& distance : seen_by_others) distance.store(INFINITY, std::memory_order_relaxed);
  std::atomic<double> shared_bar = -HUGE_VAL;
  const std::size_t piece = rows.rows_in_task(team) / 16 + 1;
  team.run_ranges(count, piece, [&](std::size_t at, std::size_t end, unsigned thread) {
    for (; at < end; ++at) {
      if (thread == 0) tick(0, 0);
      const double bar = shared_bar.load(std::memory_order_relaxed);
      float least = seen_by_others[points[at]].load(std::memory_order_relaxed);
      const auto is_in = [&] { return rows.above(least) >= bar; };
      meet_others(rows, points, at, is_in, [&](std::uint32_t other, float distance) {
        least = std::min(least, distance);
        if (distance < seen_by_others[other].load(std::memory_order_relaxed))
          seen_by_others[other].store(distance, std::memory_order_relaxed);
      });
      nearest[at] = least;
      if (is_in()) raise_bar(shared_bar, rows.below(least));
    }
  });

  const double bar = shared_bar;
  const auto contends = [&](float distance) { return rows.above(distance) >= bar; };
  const bool alone = std::ranges::count_if(nearest, contends) == 1;
  Standing best;
  for (std::size_t at = 0; at < count; ++at) {
    if (!contends(nearest[at])) continue;
    if (alone) return points[at];
    tick(0, 0);
    Gap gap = kFarthest;
    meet_others(
        rows, points, at, [&] { return gap > best.gap; },
        [&](std::uint32_t other, float distance) {
          if (rows.below(distance) <= rows.above(nearest[at]))
            gap = std::min(gap, exact(points[at], other));
        });
    if (gap > best.gap) best = {gap, points[at]};
  }
  return best.position;
}

}  // namespace divgroup
