#include "kernels/sampling/batch/designs.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/runtime/gpu.hpp"

namespace divgroup::gpu {

GpuTraits traits_of_gpu(int index) {
  constexpr std::size_t kStaticSharedBytes = 1024;  // at most
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, index), "describing itself");
    return static_cast<std::size_t>(value);
  };
  return {attribute(cudaDevAttrMultiProcessorCount),
          attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - kStaticSharedBytes,
          has_gram_kernel()};
}

/// It compares clock cycles, which are estimated from an H100's published rates.
bool prefers_gram(const BatchTask& task, const GpuTraits& traits) {
  const BatchView& batch = task.batch;
  if (!traits.has_mma || batch.rows == 0 || batch.rows > kMostGramRows ||
      batch.columns > kMostGramColumns) {
    return false;
  }
  const auto items = static_cast<double>(batch.items);
  const auto rows = static_cast<double>(batch.rows);
  const auto processors = static_cast<double>(traits.processors);
  const double item_bytes = 4 * rows * static_cast<double>(round_up(batch.columns, 4));
  // The matrices may take 256 MiB, or as much as the coordinates.
  if (items * 8 * rows * rows > std::max(0x1p28, items * item_bytes)) return false;

  const double picks = std::min(static_cast<double>(task.limit), rows);
  const double waves = std::ceil(items / processors);
  const double passes = 4 + picks + (task.first_pick == FirstPick::kIsolated ? rows : 0);
  const double bytes_a_cycle = item_bytes <= static_cast<double>(traits.shared_bytes) ? 64 : 32;
  const double direct = waves * passes * item_bytes / bytes_a_cycle;

  const double across = std::ceil(rows / 64);
  const double tile = 4000 + 25 * static_cast<double>(round_up(batch.columns, 32));
  const double splitting = 15'000 + items * item_bytes / (8 * processors);
  const double multiplying = std::ceil(items * across * (across + 1) / 2 / processors) * tile;
  return splitting + multiplying + waves * picks * 600 < direct;
}

}  // namespace divgroup::gpu
