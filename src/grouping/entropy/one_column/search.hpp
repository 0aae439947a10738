#pragma once

#include <cstdint>
#include <span>

#include "backend/backend.hpp"
#include "backend/cross_check.hpp"
#include "divgroup/entropy.hpp"

// The entropy method on a back end of the caller's choice.
namespace divgroup {

EntropyResult search_entropy(std::span<const std::uint64_t> counts, const EntropyOptions& options,
                             Backend& backend, const Tick& tick);

ScanResult best_operations(std::span<const std::uint64_t> counts,
                           std::span<const std::uint32_t> group_of, std::size_t groups,
                           Backend& backend, const Tick& tick);

/// Compares two back ends' scan().
CrossCheck check_scans;

}  // namespace divgroup
