#pragma once

#include <memory>
#include <span>
#include <vector>

#include "backend/neighbours.hpp"
#include "kernels/runtime/gpu.hpp"

namespace divgroup::gpu {

/// The points are coded on the device and stay there. Only their scales and lists come back.
/// Without a centre, it finds their median_point().
std::unique_ptr<PartFinder> make_finder(Gpu& gpu, const Points& points, Precision precision,
                                        std::span<const std::int32_t> centre, ThreadTeam& team,
                                        const Pulse& pulse);

/// Backend::gaps_to.
std::vector<Gap> gaps_to(Gpu& gpu, const Points& points, std::span<const std::uint32_t> others,
                         ThreadTeam& team, const Pulse& pulse);

}  // namespace divgroup::gpu
