#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "backend/simd.hpp"
#include "support/large_vector.hpp"

namespace divgroup {

struct CloudPoint {
  std::array<std::int32_t, cpu::kCloudDimensions> coordinates;
  std::uint32_t position;
};

/// Euclidean farthest-first in at most three dimensions. The points lie along a Hilbert curve,
/// under a tree of boxes, and a pick meets only the leaves in which it may lower a gap. The object
/// keeps its memory from one order to the next.
class CloudOrder {
 public:
  explicit CloudOrder(const cpu::Kernels& kernels) : kernels_(kernels.direct) {}

  /// Shuffles the points, of which there is at least one. The task has no scores or `assign`.
  Order run(std::span<CloudPoint> points, const OrderTask& task, const Tick& tick);

 private:
  void sort_along_curve(std::span<CloudPoint> points);
  cpu::CloudTree build(std::span<const CloudPoint> points);

  const cpu::DirectKernels& kernels_;
  LargeVector<CloudPoint> spare_;
  LargeVector<std::uint16_t> cells_;
  LargeVector<std::uint32_t> slot_of_;
  LargeVector<cpu::CloudLeaf> leaves_;
  LargeVector<cpu::CloudNode> nodes_;
};

}  // namespace divgroup
