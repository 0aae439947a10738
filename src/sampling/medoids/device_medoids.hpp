#pragma once

#include "backend/backend.hpp"
#include "backend/space.hpp"
#include "divgroup/medoids.hpp"

namespace divgroup {

/// medoids() and cover_of(), of rows that only this back end can reach.
Medoids medoids_with(Backend& backend, const Space& space, const MedoidsOptions& options,
                     const Execution& execution);
Cover cover_with(Backend& backend, const Space& space, std::span<const std::uint32_t> picks,
                 const Execution& execution);

/// medoids_on_gpu() of a matrix that has rows, with a back end on the GPU that holds it.
Medoids medoids_of_device_matrix(Backend& backend, const DeviceMatrix& matrix,
                                 const MedoidsOptions& options, const Execution& execution);

}  // namespace divgroup
