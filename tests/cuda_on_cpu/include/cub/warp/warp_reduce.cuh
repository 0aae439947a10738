#pragma once

// CUB's own WarpReduce, with the two pieces of it that are assembly replaced.

#include <cub/util_ptx.cuh>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): CUDA's names

// CUB names the functions without a body only in code that the kernels do not use.
unsigned __brev(unsigned), __clz(unsigned);
unsigned __vmins2(unsigned, unsigned), __vminu2(unsigned, unsigned);
unsigned __vmaxs2(unsigned, unsigned), __vmaxu2(unsigned, unsigned);

namespace cuda::ptx {
inline unsigned get_sreg_laneid() { return cuda_on_cpu::lane(); }
unsigned get_sreg_lanemask_ge(), get_sreg_lanemask_gt();
}  // namespace cuda::ptx

CUB_NAMESPACE_BEGIN
/// Being constrained, this is chosen over CUB's overload.
template <int kLanes, class T>
  requires(kLanes > 0)
T ShuffleDown(T value, int distance, int last_lane, unsigned mask) {
  const auto lane = static_cast<int>(cuda_on_cpu::lane());
  const bool has_source = lane % kLanes + distance <= last_lane;
  return cuda_on_cpu::shuffle(mask, value, has_source ? lane + distance : lane);
}
CUB_NAMESPACE_END

// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

#include_next <cub/warp/warp_reduce.cuh>
