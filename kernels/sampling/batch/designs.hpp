#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "backend/batch_task.hpp"

// The two ways to order a batch on the current GPU. Both give the host's picks. The task has a
// limit above 0, and `work` is aligned to 16 bytes.
namespace divgroup::gpu {

/// What the choice between them goes by.
struct GpuTraits {
  std::size_t processors = 0;
  std::size_t shared_bytes = 0;  ///< The most dynamic shared memory that a block of ours may have.
  bool has_mma = false;
};

GpuTraits traits_of_gpu(int index);

/// One launch, in which a block orders an item, and multiplies its rows by each pick.
std::size_t direct_work_bytes(const BatchTask& task, const GpuTraits& traits);
void queue_direct(const BatchTask& task, const GpuTraits& traits, std::int64_t* picks, void* work,
                  cudaStream_t stream);

/// Three launches, in which the whole GPU multiplies every pair of an item's rows first.
bool has_gram_kernel();
std::size_t gram_work_bytes(const BatchTask& task);
void queue_gram(const BatchTask& task, std::int64_t* picks, void* work, cudaStream_t stream);

inline constexpr std::size_t kMostGramColumns = 32'768;  ///< The sums stay within 32 bits.
inline constexpr std::size_t kMostGramRows = 4'096;      ///< The gaps stay within shared memory.

bool prefers_gram(const BatchTask& task, const GpuTraits& traits);

}  // namespace divgroup::gpu
