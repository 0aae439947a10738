#pragma once

#include <cstddef>

#include "backend/backend.hpp"
#include "backend/cross_check.hpp"
#include "sampling/farthest_first/field.hpp"
#include "support/thread_team.hpp"

namespace divgroup {

/// The least that the rounds keep of a row beside its codes: their scale and error, and its
/// standing.
inline constexpr std::size_t kOrderRowBytes = 24;

/// Farthest-first in rounds. A round brings the foremost rows up to date, and runs the
/// plain algorithm among them for as long as its winner is ahead of every other row.
Order order_field(Field& field, std::size_t points, const OrderTask& task, Pulse& pulse);

/// The same on one device.
Order order_in_rounds(OrderEngine& engine, std::size_t points, const OrderTask& task,
                      const Tuning& tuning, ThreadTeam& team, Pulse& pulse);

/// The order of the points on this back end.
inline Order order_points(Backend& backend, const Points& points, const OrderTask& task,
                          const Tick& tick) {
  return backend.order(points, task, order_in_rounds, tick);
}

/// Compares two back ends' order().
CrossCheck check_orders;

}  // namespace divgroup
