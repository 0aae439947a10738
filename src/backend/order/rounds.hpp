#pragma once

#include <cstddef>

#include "backend/backend.hpp"
#include "backend/order/multiplier.hpp"
#include "support/thread_team.hpp"

namespace divgroup {

/// Backend::farthest_first in rounds. A round brings the foremost rows up to date, and runs the
/// plain algorithm among them for as long as its winner is ahead of every other row.
Order order_in_rounds(Multiplier& multiplier, std::size_t points, const OrderTask& task,
                      const Tuning& tuning, ThreadTeam& team, Pulse& pulse);

}  // namespace divgroup
