#pragma once

#include "backend/backend.hpp"
#include "divgroup/medoids.hpp"

namespace divgroup {

/// medoids_on_gpu() of a matrix that has rows, with a back end on the GPU that holds it.
Medoids medoids_of_device_matrix(Backend& backend, const DeviceMatrix& matrix,
                                 const MedoidsOptions& options, const Execution& execution);

}  // namespace divgroup
