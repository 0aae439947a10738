#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "backend/backend.hpp"
#include "backend/cpu/simd/kernels.hpp"
#include "support/thread_team.hpp"

namespace divgroup::cpu {

/// Backend::farthest_first in rounds. A round runs the plain algorithm among the rows farthest from
/// the picks, then applies all its picks to the other rows with one 8-bit matrix product. Only the
/// pairs that similarity_bound.hpp cannot rule out are computed exactly.
std::vector<std::uint32_t> farthest_first(const UnitRows& rows, std::uint32_t first,
                                          std::size_t limit, const Kernels& kernels,
                                          const Tuning& tuning, ThreadTeam& team, const Tick& tick);

}  // namespace divgroup::cpu
