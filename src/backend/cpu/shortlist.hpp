#pragma once

#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "backend/cpu/simd/kernels.hpp"
#include "support/thread_team.hpp"

namespace divgroup::cpu {

/// Backend::shortlist on the loops of farthest-first: a row's threshold is the last score on its
/// list, so the product is never stored and only the few scores above that leave the registers.
std::vector<Choice> shortlist(const CodedRows& rows, const CodedRows& columns,
                              std::span<const float> offsets, const Kernels& kernels,
                              ThreadTeam& team);

}  // namespace divgroup::cpu
