#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "backend/space.hpp"
#include "divgroup/distance.hpp"

namespace divgroup {

/// coreset() of rows that only this back end can reach.
Coreset coreset_with(std::unique_ptr<Backend> backend, const Space& space,
                     const OrderOptions& options, const Execution& execution);

/// coreset_on_gpu() of a matrix that has rows, with a back end on the GPU that holds it.
Coreset order_device_matrix(std::unique_ptr<Backend> backend, const DeviceMatrix& matrix,
                            const OrderOptions& options, const Execution& execution);

}  // namespace divgroup
