#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/points.hpp"
#include "divgroup/vectors.hpp"
#include "kernels/runtime/gpu.hpp"

// A caller's matrix in device memory, read as Vectors reads one on the host.
namespace divgroup::gpu {

/// The GPU that holds the matrix. Throws InputError if none does.
int gpu_holding(const DeviceMatrix& matrix);

/// Backend::measure. Like the next, it works after all that is queued on the matrix's stream.
MeasuredRows measure_matrix(Gpu& gpu, const DeviceMatrix& matrix);

/// Holds up the job's stream until the matrix is ready.
void wait_for_writer(const Gpu& gpu, const DeviceMatrix& matrix);

}  // namespace divgroup::gpu
