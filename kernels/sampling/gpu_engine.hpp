#pragma once

#include <memory>

#include "backend/order_engine.hpp"
#include "kernels/runtime/gpu.hpp"

namespace divgroup::gpu {

/// All the arguments but `plan` and `tuning` must outlive it.
std::unique_ptr<OrderEngine> make_engine(Gpu& gpu, const Points& points, const OrderPlan& plan,
                                         const Tuning& tuning, ThreadTeam& team,
                                         const Pulse& pulse);

}  // namespace divgroup::gpu
