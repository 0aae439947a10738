#pragma once

#include <cstdint>
#include <vector>

#include "backend/cpu/coded_points.hpp"

// Codes resolve about a hundredth of a row's distance from their centre. The rows of a *clump*,
// which differ by little more than that, would all pass the filter. So a large clump gets a frame
// of its own, with the centre in its midst. Which rows a frame holds sways only the speed.
namespace divgroup::cpu {

struct Frame {
  CodedPoints points;
  std::vector<std::uint32_t> rows;  ///< Those that it holds, rising. There may be none.
};

/// Frame 0, and one for each large clump, and for each within those. The frames are in order.
std::vector<Frame> find_frames(CodedPoints all, ThreadTeam& team, const Pulse& pulse);

}  // namespace divgroup::cpu
