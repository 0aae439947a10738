#pragma once

#include <memory>
#include <vector>

#include "backend/backend.hpp"
#include "backend/batch_task.hpp"
#include "divgroup/devices.hpp"
#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"

// What libdivgroup_cuda.so offers. It uses no symbol of the main library, which loads it on demand
// so that runs on the CPU do not pay for CUDA's runtime.
namespace divgroup {

/// The functions throw a DeviceError that names the cause: a driver too old, no GPU, no such
/// index, or a GPU that this build has no code for.
struct CudaPlugin {
  const char* version;  ///< DIVGROUP_VERSION. The interface holds only within one release.
  std::vector<GpuDescription> (*list_gpus)();
  std::unique_ptr<Backend> (*make_backend)(const GpuOptions& options, const Tuning& tuning);

  /// The GPU whose memory holds the matrix. Throws InputError if none does.
  int (*gpu_holding)(const DeviceMatrix& matrix);

  /// batch_work_bytes() and farthest_first_batch_on_gpu(), once shapes and alignments are checked.
  /// They throw InputError for memory that is not on the batch's GPU, or too little work space.
  std::size_t (*batch_work_bytes)(const BatchTask& task);
  void (*queue_batch)(const BatchTask& task, std::int64_t* picks, const GpuWork& work);
};

}  // namespace divgroup

extern "C" DIVGROUP_API const divgroup::CudaPlugin* divgroup_cuda_plugin();
