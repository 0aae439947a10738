#pragma once

#include <memory>

#include "backend/neighbours.hpp"
#include "backend/points.hpp"
#include "backend/simd.hpp"
#include "support/thread_team.hpp"

namespace divgroup::cpu {

std::unique_ptr<PartFinder> make_finder(const Points& points, Precision precision,
                                        std::span<const std::int32_t> centre,
                                        const Kernels& kernels, ThreadTeam& team,
                                        const Pulse& pulse);

}  // namespace divgroup::cpu
