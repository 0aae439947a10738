#pragma once

#include <cstdint>
#include <vector>

#include "backend/cross_check.hpp"

// The benchmark that check_devices() ends with.
namespace divgroup {

/// A million words, or as many as fit where the host and the GPU each have so many bytes.
CheckSize size_of_whole_jobs(std::uint64_t bytes);

/// Times the scan, `context`, the order, `diverse`, medoids and a batch on the GPU and the CPU. The
/// CPU gets `patience` seconds for the order, whose work is quadratic.
std::vector<CheckResult> time_whole_jobs(const CheckSize& size, double patience,
                                         const Execution& execution);

}  // namespace divgroup
