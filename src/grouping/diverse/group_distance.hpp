#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace divgroup {

/// With S the sum of a group's n unit vectors, their cosines add up to (|S|^2 - n) / 2.
inline double distance_of_squared_sum(double squared, double n) {
  return 1 - (squared * 0x1p-60 - n) / (n * (n - 1));
}

/// The mean distance over a group's pairs, if it has any.
inline std::optional<double> group_distance(std::span<const std::int64_t> sum, double n) {
  if (n < 2) return std::nullopt;
  double squared = 0;
  for (const std::int64_t value : sum)
    squared += static_cast<double>(value) * static_cast<double>(value);
  return distance_of_squared_sum(squared, n);
}

inline std::optional<double> mean_of_known(std::span<const std::optional<double>> values) {
  double sum = 0;
  std::size_t known = 0;
  for (const std::optional<double>& value : values) {
    sum += value.value_or(0);
    known += value ? 1 : 0;
  }
  return known == 0 ? std::nullopt : std::optional(sum / static_cast<double>(known));
}

}  // namespace divgroup
