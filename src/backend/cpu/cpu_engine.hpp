#pragma once

#include <cstddef>
#include <memory>

#include "backend/cpu/multiplier.hpp"

namespace divgroup::cpu {

/// Keeps the standings of so many points, which the multiplier holds.
std::unique_ptr<OrderEngine> make_engine(std::unique_ptr<Multiplier> multiplier, std::size_t points,
                                         const OrderPlan& plan, ThreadTeam& team);

}  // namespace divgroup::cpu
