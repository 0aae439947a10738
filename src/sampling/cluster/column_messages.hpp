#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "backend/neighbours.hpp"
#include "sampling/cluster/message.hpp"
#include "support/rounding.hpp"

// What worker_neighbours.cpp and cluster_finder.cpp say of a column. A worker sends the sum of its
// members. The client sends the mean, as floats.
namespace divgroup {

/// Most columns are of one point, whose sum is its codes times its weight. It travels so, both
/// ways.
inline bool travels_as_codes(std::size_t members, Precision precision) {
  return members == 1 && precision == Precision::kCodes;
}

inline void write_as_codes(std::span<const std::int64_t> sum, std::int32_t weight,
                           MessageWriter& to) {
  to.put(weight);
  const double inverse = weight == 0 ? 0 : 1.0 / weight;
  std::string& bytes = to.bytes();
  const std::size_t first = bytes.size();
  bytes.resize(first + sum.size());
  for (std::size_t at = 0; at < sum.size(); ++at) {
    const double code = (static_cast<double>(sum[at]) * inverse + kRoundToEven) - kRoundToEven;
    bytes[first + at] = static_cast<char>(static_cast<std::int8_t>(code));
  }
}

inline void add_from_codes(MessageReader& from, std::span<std::int64_t> sum) {
  const std::int64_t weight = from.get<std::int32_t>();
  const std::string_view codes = from.take(sum.size());
  for (std::size_t at = 0; at < sum.size(); ++at)
    sum[at] += weight * static_cast<std::int8_t>(codes[at]);
}

}  // namespace divgroup
