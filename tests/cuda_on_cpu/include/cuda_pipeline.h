#pragma once

// `cp.async`, at both of its worst: the target turns to rubbish as soon as a copy is asked for, and
// the data arrives only when the thread that asked waits for it.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "tests/cuda_on_cpu/runtime.hpp"
#include "tests/cuda_on_cpu/threads.hpp"

namespace cuda_on_cpu {

struct Pipeline {
  struct Copy {
    void* to;
    const void* from;
    std::size_t bytes;
    std::size_t group;
  };
  std::vector<Copy> copies;
  std::size_t committed = 0;
};

inline Pipeline pipelines[1024];  // for each thread of a block

}  // namespace cuda_on_cpu

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): CUDA's names

inline void __pipeline_memcpy_async(void* to, const void* from, std::size_t bytes) {
  const auto addresses = reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from);
  if ((bytes != 4 && bytes != 8 && bytes != 16) || addresses % bytes != 0) {
    cuda_on_cpu::misuse("an asynchronous copy is not 4, 8 or 16 aligned bytes");
  }
  cuda_on_cpu::require_device_memory(from, bytes);
  cuda_on_cpu::Pipeline& pipeline = cuda_on_cpu::pipelines[threadIdx.x];
  std::memset(to, 0x5a, bytes);
  pipeline.copies.push_back({to, from, bytes, pipeline.committed});
}

inline void __pipeline_commit() { ++cuda_on_cpu::pipelines[threadIdx.x].committed; }

inline void __pipeline_wait_prior(std::size_t groups_left) {
  cuda_on_cpu::Pipeline& pipeline = cuda_on_cpu::pipelines[threadIdx.x];
  std::erase_if(pipeline.copies, [&](const cuda_on_cpu::Pipeline::Copy& copy) {
    if (copy.group + groups_left >= pipeline.committed) return false;
    std::memcpy(copy.to, copy.from, copy.bytes);
    return true;
  });
}

// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
