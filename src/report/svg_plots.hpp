#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "divgroup/sweep.hpp"

// The report's plots, as inline SVG that the page's style sheet colours.
namespace divgroup {

/// Loads, heaviest first, against rank. Both axes are logarithmic.
std::string plot_loads(std::span<const std::uint64_t> falling_loads);

/// The shares kept and alone, against the number of groups on a logarithmic axis.
std::string plot_sweep(std::span<const SweepRow> rows);

/// A histogram of group sizes.
std::string plot_sizes(std::span<const std::uint32_t> sizes);

}  // namespace divgroup
