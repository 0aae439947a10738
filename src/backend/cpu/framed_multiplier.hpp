#pragma once

#include <memory>
#include <span>
#include <vector>

#include "backend/cpu/frames.hpp"

namespace divgroup::cpu {

/// A Multiplier of all the rows, from one for each frame. Each row goes to its own frame's, and
/// each pick to those of the frames in which it may be some row's nearest.
std::unique_ptr<Multiplier> join_frames(std::span<const Frame> frames,
                                        std::vector<std::unique_ptr<Multiplier>> multipliers);

}  // namespace divgroup::cpu
