#pragma once

#include <memory>

#include "backend/cpu/multiplier.hpp"
#include "backend/simd.hpp"

namespace divgroup::cpu {

/// Codes the points. The arguments must outlive the result.
std::unique_ptr<Multiplier> make_multiplier(const Points& points, const Kernels& kernels,
                                            const Tuning& tuning, ThreadTeam& team,
                                            const Pulse& pulse);

}  // namespace divgroup::cpu
