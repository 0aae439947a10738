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

/// Writes the directions of the first rows, which must be finite, as Vectors lays them out.
void write_directions(Gpu& gpu, const DeviceMatrix& matrix, bool from_first_row, std::size_t rows,
                      std::int32_t* directions);

}  // namespace divgroup::gpu
