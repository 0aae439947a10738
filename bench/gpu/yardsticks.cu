#include "bench/gpu/yardsticks.hpp"

#include <algorithm>

#include "kernels/runtime/blas.hpp"
#include "kernels/runtime/warp.cuh"

namespace divgroup::bench {
namespace {

/// A distance's bits above a row's, so that the greatest is the farthest row.
using Farthest = unsigned long long;

/// A warp owns every so many rows, and offers the farthest of them as the next pick.
__global__ void __launch_bounds__(gpu::kThreads)
    one_pass_kernel(const float* matrix, std::size_t rows, std::size_t dimensions, float* nearest,
                    Farthest* picks, unsigned pick) {
  const float* last = matrix + static_cast<std::uint32_t>(picks[pick]) * dimensions;
  Farthest farthest = 0;
  for (std::size_t row = gpu::warp_index(); row < rows; row += gridDim.x * gpu::kWarps) {
    float sum = 0;
    for (std::size_t i = gpu::lane_index(); i < dimensions; i += gpu::kWarpSize) {
      const float step = matrix[row * dimensions + i] - last[i];
      sum = fmaf(step, step, sum);
    }
    sum = gpu::warp_sum(sum);
    if (gpu::lane_index() != 0) continue;
    nearest[row] = sum = pick == 0 ? sum : fminf(sum, nearest[row]);
    const Farthest key = Farthest{__float_as_uint(sum)} << 32 | row;
    farthest = key > farthest ? key : farthest;
  }
  if (gpu::lane_index() == 0) atomicMax(&picks[pick + 1], farthest);
}

template <class Work>
double seconds_on(const gpu::Gpu& device, const Work& work) {
  const gpu::Event start(cudaEventDefault);
  const gpu::Event end(cudaEventDefault);
  start.record(device.stream());
  work();
  end.record(device.stream());
  end.wait();
  return end.seconds_since(start);
}

}  // namespace

double int8_rate(gpu::Gpu& device) {
  constexpr std::size_t kSide = 8192;
  std::vector<std::int8_t> values(kSide * kSide);  // zeros would draw less power, and run faster
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<std::int8_t>(i * 0x9e3779b1U >> 13);
  const gpu::DeviceArray<std::int8_t> codes(device, values);
  const gpu::DeviceArray<std::int32_t> products(device, values.size());
  const gpu::Blas& blas = device.blas();
  double best = INFINITY;
  for (int run = 0; run < 10; ++run) {
    best =
        std::min(best, seconds_on(device, [&] {
                   blas.multiply(codes.data(), kSide, codes.data(), kSide, kSide, products.data());
                 }));
  }
  return 1.0 * kSide * kSide * kSide / best;
}

double one_pass_seconds(gpu::Gpu& device, const float* matrix, std::size_t rows,
                        std::size_t dimensions) {
  constexpr unsigned kPicks = 200;
  const gpu::DeviceArray<float> nearest(device, rows);
  const gpu::DeviceArray<Farthest> picks(device, kPicks + 2);
  device.clear(picks.data(), picks.size());
  const auto pass = [&](unsigned pick) {
    gpu::launch(device, "making one pass", one_pass_kernel, 2048, matrix, rows, dimensions,
                nearest.data(), picks.data(), pick);
  };
  pass(0);
  return seconds_on(device,
                    [&] {
                      for (unsigned pick = 1; pick <= kPicks; ++pick) pass(pick);
                    }) /
         kPicks;
}

}  // namespace divgroup::bench
