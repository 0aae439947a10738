#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "backend/space.hpp"
#include "divgroup/coverage.hpp"

namespace divgroup {

/// Brings some rows to this machine. The directions serve for those rows alone.
using FetchRows = std::function<Directions(std::span<const std::uint32_t> rows)>;

/// measure_coverage(). `fetch` is for a space whose rows are elsewhere.
Coverage coverage_by(const Space& space, std::span<const std::uint32_t> picks,
                     const CoverageOptions& options, const Execution& execution,
                     const FetchRows& fetch = {});

}  // namespace divgroup
