#include "support/sort_by_count.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace divgroup {
namespace {

/// A counting sort with a bucket for each small count and one for all others, sorted afterwards.
template <bool kFalling>
std::vector<std::uint32_t> sort_indices(std::span<const std::uint64_t> counts) {
  const std::uint64_t large = std::min<std::size_t>(counts.size(), 1 << 16);
  std::vector<std::uint32_t> next(large + 1);
  for (const std::uint64_t count : counts) ++next[std::min(count, large)];
  const std::size_t large_words = next[large];
  std::uint32_t position = 0;
  for (std::size_t step = 0; step <= large; ++step) {
    position += std::exchange(next[kFalling ? large - step : step], position);
  }

  std::vector<std::uint32_t> order(counts.size());
  for (std::uint32_t index = 0; index < counts.size(); ++index) {
    order[next[std::min(counts[index], large)]++] = index;
  }
  const std::span all(order);
  std::ranges::stable_sort(kFalling ? all.first(large_words) : all.last(large_words),
                           [&](std::uint32_t a, std::uint32_t b) {
                             return kFalling ? counts[a] > counts[b] : counts[a] < counts[b];
                           });
  return order;
}

}  // namespace

std::vector<std::uint32_t> indices_by_rising_count(std::span<const std::uint64_t> counts) {
  return sort_indices<false>(counts);
}

std::vector<std::uint32_t> indices_by_falling_count(std::span<const std::uint64_t> counts) {
  return sort_indices<true>(counts);
}

}  // namespace divgroup
