#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "backend/batch_task.hpp"
#include "kernels/runtime/gpu.hpp"

namespace divgroup::gpu {

/// Some items of a batch on the host, copied to a GPU without the gaps between their elements.
class UploadedBatch {
 public:
  UploadedBatch(Gpu& gpu, const BatchTask& host, std::size_t first_item, std::size_t items);

  [[nodiscard]] const BatchTask& task() const { return task_; }

 private:
  BatchTask task_;
  DeviceArray<std::byte> values_;
  DeviceArray<std::byte> mask_;
  DeviceArray<std::byte> scores_;
  DeviceArray<std::int64_t> firsts_;
};

/// Backend::order_batch. It copies as many items at a time as the memory allows.
void order_host_batch(Gpu& gpu, const BatchTask& task, std::span<std::int64_t> picks);

}  // namespace divgroup::gpu
