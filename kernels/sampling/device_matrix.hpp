#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/points.hpp"
#include "data/normalise.hpp"
#include "divgroup/vectors.hpp"
#include "kernels/runtime/gpu.hpp"

// A caller's matrix in device memory, read as Vectors reads one on the host.
namespace divgroup::gpu {

/// The GPU that holds the matrix. Throws InputError if none does.
int gpu_holding(const DeviceMatrix& matrix);

/// Backend::measure. Like the next, it works after all that is queued on the matrix's stream.
MeasuredRows measure_matrix(Gpu& gpu, const DeviceMatrix& matrix);

/// Backend::copy_to_host.
void download_matrix(Gpu& gpu, const DeviceMatrix& matrix, std::byte* to, const Tick& tick);

/// Queues writing the length of each row, as seen from the first row or from zero.
void measure_rows(const Gpu& gpu, const MatrixView& matrix, bool from_first_row,
                  RowLength* lengths);

/// Holds up the job's stream until the matrix is ready.
void wait_for_writer(const Gpu& gpu, const DeviceMatrix& matrix);

}  // namespace divgroup::gpu
