#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sampling/medoids/cells.hpp"

namespace divgroup {

/// About `wanted` points that might make better picks than these, whose cells hold `all` the
/// points. Most are those nearest the mean of a cell, for their weight, with more where a cell
/// costs more. The others are drawn in proportion to their cost, and so find what no pick is near.
std::vector<std::uint32_t> propose_candidates(MedoidContext& context,
                                              std::span<const std::uint32_t> all,
                                              std::span<const std::uint32_t> picks,
                                              const PickCells& cells, std::size_t wanted);

}  // namespace divgroup
