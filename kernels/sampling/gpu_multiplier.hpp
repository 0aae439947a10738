#pragma once

#include <memory>

#include "backend/multiplier.hpp"
#include "kernels/runtime/gpu.hpp"

namespace divgroup::gpu {

/// Puts the points on the GPU, and codes them. At most `most_picks` will be listed. The arguments
/// must outlive the result, whose steps throw WrongProduct if a check fails.
std::unique_ptr<Multiplier> make_multiplier(Gpu& gpu, const Points& points, std::size_t most_picks,
                                            const Tuning& tuning, ThreadTeam& team,
                                            const Pulse& pulse);

}  // namespace divgroup::gpu
