#pragma once

#include <string>

#include "backend/cuda_plugin.hpp"

namespace divgroup {

/// The plug-in, loaded from beside this library on first use and never unloaded. Throws a
/// DeviceError that names what is missing: the driver, the plug-in or cuBLAS.
const CudaPlugin& cuda_plugin();

/// Whether an NVIDIA driver is installed. Asking is cheap, and starts no GPU.
bool has_nvidia_driver();

/// Loads the plug-in at this path.
const CudaPlugin& load_cuda_plugin(const std::string& path);

}  // namespace divgroup
