#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/batch_task.hpp"

namespace divgroup::gpu {

/// CudaPlugin::batch_work_bytes and CudaPlugin::queue_batch.
std::size_t work_bytes_of_batch(const BatchTask& task);
void queue_batch(const BatchTask& task, std::int64_t* picks, const GpuWork& work);

}  // namespace divgroup::gpu
