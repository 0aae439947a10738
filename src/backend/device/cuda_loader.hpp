#pragma once

#include <string>

#include "backend/cuda_plugin.hpp"

namespace divgroup {

/// The plug-in, loaded from beside this library on first use and never unloaded. Throws a
/// DeviceError that names what is missing: the driver or the plug-in.
const CudaPlugin& cuda_plugin();

/// Whether an NVIDIA driver is installed. Asking is cheap, and starts no GPU.
bool has_nvidia_driver();

/// Loads the plug-in at this path.
const CudaPlugin& load_cuda_plugin(const std::string& path);

/// Puts a plug-in that needs no driver in place of the installed one, until it is called with null.
/// The tests run whole jobs on an emulated GPU in this way.
void stand_in_for_cuda_plugin(const CudaPlugin* plugin);

}  // namespace divgroup
