#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <span>

#include "divgroup/error.hpp"
#include "divgroup/limits.hpp"

namespace divgroup {

/// Throws InputError if the sum would pass the limit.
inline void add_within_limit(std::uint64_t& sum, std::uint64_t count) {
  if (count > limits::kTotalCount - sum) {
    throw InputError(fmt::format("the counts add up to more than the limit of {}; scale them down",
                                 limits::kTotalCount));
  }
  sum += count;
}

inline std::uint64_t total_count(std::span<const std::uint64_t> counts) {
  std::uint64_t total = 0;
  for (const std::uint64_t count : counts) add_within_limit(total, count);
  return total;
}

}  // namespace divgroup
