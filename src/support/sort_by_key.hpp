#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace divgroup {

/// Sorts stably by `key(value)`, a std::uint64_t. Keys that are spread over their range are dealt
/// into about as many buckets, in linear time. Crowded buckets are merged.
template <class T, class Key>
std::vector<T> sorted_by_key(std::span<const T> values, const Key& key) {
  constexpr std::size_t kMostInserted = 24;
  if (values.empty()) return {};
  std::uint64_t least = UINT64_MAX;
  std::uint64_t most = 0;
  for (const T& value : values) {
    least = std::min(least, key(value));
    most = std::max(most, key(value));
  }
  const int bits = static_cast<int>(std::bit_width(values.size())) + 1;
  const int shift = std::max(0, static_cast<int>(std::bit_width(most - least)) - bits);
  const auto bucket_of = [&](const T& value) { return (key(value) - least) >> shift; };
  std::vector<std::uint32_t> starts(((most - least) >> shift) + 2);
  std::uint32_t fullest = 0;
  for (const T& value : values) fullest = std::max(fullest, ++starts[bucket_of(value) + 1]);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<T> sorted(values.size());
  for (const T& value : values) sorted[starts[bucket_of(value)]++] = value;

  for (std::size_t bucket = 0, begin = 0; fullest > kMostInserted && begin < sorted.size();
       begin = starts[bucket++]) {
    const auto crowd = std::span(sorted).subspan(begin, starts[bucket] - begin);
    if (crowd.size() > kMostInserted) std::ranges::stable_sort(crowd, {}, key);
  }
  for (std::size_t next = 1; next < sorted.size(); ++next) {
    const T value = sorted[next];
    std::size_t at = next;
    for (; at > 0 && key(sorted[at - 1]) > key(value); --at) sorted[at] = sorted[at - 1];
    sorted[at] = value;
  }
  return sorted;
}

}  // namespace divgroup
