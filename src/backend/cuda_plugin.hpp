#pragma once

#include <memory>
#include <vector>

#include "backend/backend.hpp"
#include "divgroup/devices.hpp"
#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"

// What libdivgroup_cuda.so offers. It uses no symbol of the main library, which loads it on demand
// so that runs on the CPU do not pay for loading cuBLAS.
namespace divgroup {

/// The functions throw a DeviceError that names the cause: a driver too old, no GPU, no such
/// index, or a GPU that this build has no code for.
struct CudaPlugin {
  const char* version;  ///< DIVGROUP_VERSION. The interface holds only within one release.
  std::vector<GpuDescription> (*list_gpus)();
  std::unique_ptr<Backend> (*make_backend)(const GpuOptions& options, const Tuning& tuning);

  /// The GPU whose memory holds the matrix. Throws InputError if none does.
  int (*gpu_holding)(const DeviceMatrix& matrix);
};

}  // namespace divgroup

extern "C" DIVGROUP_API const divgroup::CudaPlugin* divgroup_cuda_plugin();
