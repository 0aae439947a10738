#pragma once

#include <cstddef>
#include <vector>

#include "backend/backend.hpp"
#include "divgroup/devices.hpp"

namespace divgroup {

struct CheckSize {
  std::size_t words;
  std::size_t groups;
  std::size_t rows;
  std::size_t dimensions;
};

/// Takes about a millisecond on a CPU. No size is a multiple of a tile.
inline constexpr CheckSize kTinyCheck = {419, 37, 331, 45};

/// Runs every step on generated data with both back ends, and compares their bytes and times.
std::vector<CheckResult> cross_check(Backend& tested, Backend& baseline, const CheckSize& size,
                                     const Execution& execution);

}  // namespace divgroup
