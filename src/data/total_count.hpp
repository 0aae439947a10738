#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <span>

#include "divgroup/error.hpp"
#include "divgroup/limits.hpp"

namespace divgroup {

/// The sum of the counts. Throws InputError past the limit.
inline std::uint64_t total_count(std::span<const std::uint64_t> counts) {
  std::uint64_t total = 0;
  for (const std::uint64_t count : counts) {
    if (count > limits::kTotalCount - total) {
      throw InputError(fmt::format(
          "the counts add up to more than the limit of {}; scale them down", limits::kTotalCount));
    }
    total += count;
  }
  return total;
}

}  // namespace divgroup
