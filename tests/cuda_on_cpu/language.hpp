#pragma once

// CUDA's additions to C++. The build includes this before each .cu file that it compiles for the
// CPU. The CUDA headers are the toolkit's own.

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): CUDA's names

/// Blocks run one at a time, so one variable serves them all. GCC ignores the section in a
/// template, whose shared memory therefore starts with the last block's values, and not rubbish.
#define __shared__ static __attribute__((section("cuda_shared")))
#define __launch_bounds__(...)

#include <cuda_runtime.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "tests/cuda_on_cpu/machine.hpp"
#include "tests/cuda_on_cpu/mma.hpp"
#include "tests/cuda_on_cpu/runtime.hpp"
#include "tests/cuda_on_cpu/threads.hpp"

namespace cuda_on_cpu {

inline unsigned lane() { return threadIdx.x % 32; }

template <class T>
T shuffle(unsigned mask, T value, unsigned source_lane) {
  std::array<std::uint64_t, (sizeof(T) + 7) / 8> words{};
  std::memcpy(words.data(), &value, sizeof value);
  for (std::uint64_t& word : words) word = warp_exchange(mask, word, source_lane).value;
  std::memcpy(static_cast<void*>(&value), words.data(), sizeof value);
  return value;
}

template <class T>
void check_kernel_argument(const T& argument) {
  static_assert(std::is_trivially_copyable_v<T>, "a kernel's arguments are copied as bytes");
  if constexpr (std::is_pointer_v<T>) require_device_memory(argument, 1);
}

template <class... Parameters>
cudaError_t launch_kernel(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                          std::type_identity_t<Parameters>... arguments) {
  if (const cudaError_t status = begin_call()) return status;
  const dim3 grid = config->gridDim;
  const dim3 block = config->blockDim;
  const auto within = [](unsigned size, unsigned most) { return size >= 1 && size <= most; };
  if (!within(grid.x, INT32_MAX) || !within(grid.y, 65535) || !within(grid.z, 65535) ||
      !within(block.x, 1024) || block.y != 1 || block.z != 1) {
    return cudaErrorInvalidConfiguration;
  }
  const std::size_t shared_bytes = config->dynamicSmemBytes;
  if (shared_bytes > allowed_shared_bytes(reinterpret_cast<const void*>(kernel))) {
    return cudaErrorInvalidValue;
  }
  (check_kernel_argument(arguments), ...);
  if (usage.launches++ == machine.faulting_launch) {
    enqueue(config->stream, [] { machine.context_lost = true; });
  }
  enqueue(config->stream,
          [=] { run_grid(grid, block.x, shared_bytes, [&] { kernel(arguments...); }); });
  if (usage.launches - 1 == machine.spoiling_launch) enqueue(config->stream, spoil_memory);
  return cudaSuccess;
}

}  // namespace cuda_on_cpu

namespace divgroup::gpu {
inline std::byte* dynamic_shared() { return cuda_on_cpu::dynamic_shared_memory(); }
}  // namespace divgroup::gpu

#define cudaLaunchKernelEx cuda_on_cpu::launch_kernel

template <class... Parameters>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, void (*kernel)(Parameters...)) {
  return cudaFuncGetAttributes(attributes, reinterpret_cast<const void*>(kernel));
}

inline void __syncthreads(int line = __builtin_LINE()) { cuda_on_cpu::block_barrier(false, line); }
inline int __syncthreads_or(int vote, int line = __builtin_LINE()) {
  return cuda_on_cpu::block_barrier(vote != 0, line) ? 1 : 0;
}
inline void __syncwarp(unsigned mask = ~0U) { cuda_on_cpu::warp_barrier(mask); }
inline unsigned __ballot_sync(unsigned mask, int vote) {
  return cuda_on_cpu::warp_exchange(mask, vote, cuda_on_cpu::lane()).non_zero;
}
template <class T>
T __shfl_sync(unsigned mask, T value, unsigned source_lane, unsigned width = 32) {
  const unsigned first_lane = cuda_on_cpu::lane() / width * width;
  return cuda_on_cpu::shuffle(mask, value, first_lane + source_lane % width);
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, unsigned bits) {
  return cuda_on_cpu::shuffle(mask, value, cuda_on_cpu::lane() ^ bits);
}
inline unsigned atomicAdd(unsigned* sum, unsigned term) {
  return __atomic_fetch_add(sum, term, __ATOMIC_RELAXED);
}
inline unsigned long long atomicAdd(unsigned long long* sum, unsigned long long term) {
  return __atomic_fetch_add(sum, term, __ATOMIC_RELAXED);
}
inline unsigned atomicOr(unsigned* word, unsigned bits) {
  return __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
}
inline int __dp4a(int a, int b, int sum) {
  for (int shift = 0; shift < 32; shift += 8) {
    sum += static_cast<std::int8_t>(a >> shift) * static_cast<std::int8_t>(b >> shift);
  }
  return sum;
}
inline void __threadfence() {}  // blocks run one at a time
template <class T>
T __ldcg(const T* value) {
  return *value;
}
inline long long __double_as_longlong(double value) { return std::bit_cast<long long>(value); }
inline double __longlong_as_double(long long bits) { return std::bit_cast<double>(bits); }
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }

// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
