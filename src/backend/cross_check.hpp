#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <utility>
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

/// Runs a job's heavy step on generated data with both back ends. Each job has one of these.
using CrossCheck = std::vector<CheckResult>(Backend& tested, Backend& baseline,
                                            const CheckSize& size, const Execution& execution);

/// Compares the bytes and times of `step(tested)` and `step(baseline)`.
template <class Place, class Step>
CheckResult compare(std::string problem, Place& tested, Place& baseline, const Step& step) {
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  const auto actual = step(tested);
  const auto middle = Clock::now();
  const auto expected = step(baseline);
  const std::chrono::duration<double> seconds = middle - start;
  const std::chrono::duration<double> baseline_seconds = Clock::now() - middle;
  return {std::move(problem), actual == expected, seconds.count(), baseline_seconds.count()};
}

}  // namespace divgroup
