#include "kernels/grouping/squared_sums.hpp"

#include "kernels/runtime/warp.cuh"
#include "kernels/sampling/device_matrix.hpp"
#include "kernels/sampling/elements.cuh"

namespace divgroup::gpu {
namespace {

/// A block owns a run, and a thread one dimension at a time, whose sum is an integer. The first
/// thread adds the squares, because their order is fixed.
__global__ void __launch_bounds__(kThreads)
    squared_sums_kernel(MatrixView matrix, const RowLength* lengths, const std::uint32_t* rows,
                        const std::size_t* starts, double* squared) {
  __shared__ double squares[kThreads];
  double total = 0;
  for (std::size_t first = 0; first < matrix.columns; first += kThreads) {
    const std::size_t column = first + threadIdx.x;
    std::int64_t sum = 0;
    for (std::size_t at = starts[blockIdx.x];
         column < matrix.columns && at < starts[blockIdx.x + 1]; ++at) {
      const RowLength length = lengths[rows[at]];
      const double value = element(matrix, rows[at], column);
      sum += direction_of(length.exponent == 0 ? value : ldexp(value, -length.exponent),
                          length.scale());
    }
    squares[threadIdx.x] = static_cast<double>(sum) * static_cast<double>(sum);
    __syncthreads();
    for (unsigned i = 0; threadIdx.x == 0 && i < kThreads; ++i) total += squares[i];
    __syncthreads();
  }
  if (threadIdx.x == 0) squared[blockIdx.x] = total;
}

struct SumsSpace {
  DeviceArray<RowLength> lengths;
  DeviceArray<std::uint32_t> rows;
  DeviceArray<std::size_t> starts;
  DeviceArray<double> squared;
};

}  // namespace

std::vector<double> squared_sums(Gpu& gpu, const DeviceMatrix& matrix,
                                 std::span<const std::uint32_t> rows,
                                 std::span<const std::size_t> starts) {
  const std::size_t runs = starts.size() - 1;
  const SumsSpace space = gpu.in_one_block([&] {
    return SumsSpace{DeviceArray<RowLength>(gpu, matrix.view.rows),
                     DeviceArray<std::uint32_t>(gpu, rows.size()),
                     DeviceArray<std::size_t>(gpu, starts.size()), DeviceArray<double>(gpu, runs)};
  });
  gpu.upload(rows, space.rows.data());
  gpu.upload(starts, space.starts.data());
  wait_for_writer(gpu, matrix);
  measure_rows(gpu, matrix.view, false, space.lengths.data());
  launch(gpu, "summing the groups", squared_sums_kernel, static_cast<unsigned>(runs), matrix.view,
         space.lengths.data(), space.rows.data(), space.starts.data(), space.squared.data());
  return gpu.fetch(space.squared.data(), runs);
}

}  // namespace divgroup::gpu
