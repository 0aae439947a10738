#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>

// What tests can set and see of the pretend machine. One thread at a time may use it.
namespace cuda_on_cpu {

inline constexpr std::size_t kNever = SIZE_MAX;

/// An allocation this large is address space that costs nothing until it is touched. It reads as
/// zeros, and AddressSanitizer does not guard it.
inline constexpr std::size_t kSparseBytes = std::size_t{1} << 30;

struct Machine {
  int driver_version = CUDART_VERSION;
  int gpus = 2;
  int capability = 90;  ///< Below 80 there is only the smaller `mma`.
  int processors = 132;
  int shared_bytes = 227 << 10;  ///< The most that a block may be allowed.
  bool has_code_for_gpu = true;
  bool has_cublas = true;
  std::size_t memory_bytes = std::size_t{80} << 30;

  std::size_t failing_call = kNever;        ///< Counted as in Usage::calls, from 0.
  std::size_t failing_allocation = kNever;  ///< Counted as in Usage::allocations, from 0.

  std::size_t faulting_launch = kNever;  ///< When this kernel runs, the context is lost.
  bool context_lost = false;             ///< Every call fails from then on, as on a GPU.

  /// After this kernel, device memory that holds the first eight bytes gets the second.
  std::size_t spoiling_launch = kNever;
  std::uint64_t spoilt[2] = {};

  std::size_t wrong_mma = kNever;     ///< Its first product is too low by 1.
  bool wrong_gemms = false;           ///< So are those of the first row, in every call of cuBLAS.
  std::size_t swapping_mma = kNever;  ///< Its first two products change places.
};

struct Usage {
  std::size_t calls = 0;  ///< To the runtime and cuBLAS.
  std::size_t allocations = 0;
  std::size_t pinned_allocations = 0;
  std::size_t library_steps = 0;  ///< Of Thrust and CUB, each of which is one launch or several.
  std::size_t launches = 0;       ///< Of the project's own kernels.
  std::size_t waits = 0;          ///< Synchronisations that found work to wait for.
  std::size_t mmas = 0;
  std::size_t gemms = 0;
  std::size_t cublas_loads = 0;
  std::size_t frees = 0;
  std::size_t uploaded_bytes = 0;
  std::size_t pinned_bytes = 0;  ///< Those of them that came from pinned memory.
  std::size_t downloaded_bytes = 0;

  std::size_t bytes = 0;  ///< Allocated now.
  std::size_t peak_bytes = 0;
  std::size_t handles = 0;  ///< Streams, events, pinned buffers and cuBLAS handles that exist now.

  std::map<const void*, std::size_t> allowed_shared_bytes;  ///< By kernel, where it was set.

  std::set<int> devices;           ///< Those that were given work.
  std::set<cudaStream_t> streams;  ///< Likewise.
};

extern Machine machine;
extern Usage usage;

}  // namespace cuda_on_cpu
