#pragma once

#include <optional>

#include "divgroup/group.hpp"

// group() of a matrix on a GPU.
namespace divgroup {

/// Vectors that read the matrix where it lies. They are only for group() with this method, and for
/// joining. The host gets a copy if the method has steps there that read rows.
Vectors vectors_on_gpu(const DeviceMatrix& matrix, Method method, const Execution& execution);

/// mean_intra_distance() of a result, also for those.
std::optional<double> mean_distance_of(const Vectors& vectors, const GroupResult& result,
                                       const Execution& execution);

}  // namespace divgroup
