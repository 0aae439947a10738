#include "backend/device/cuda_loader.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <atomic>
#include <filesystem>
#include <string_view>

#include "divgroup/error.hpp"

namespace divgroup {
namespace {

/// Found when the library is loaded, because its path may be relative to that moment's directory.
const std::filesystem::path kPluginPath = [] {
  Dl_info library = {};
  dladdr(&kPluginPath, &library);
  std::error_code ignored;  // a path that cannot be resolved gives "not built" later
  return std::filesystem::canonical(library.dli_fname, ignored).parent_path() /
         "libdivgroup_cuda.so";
}();

std::atomic<const CudaPlugin*> stand_in_plugin = nullptr;

}  // namespace

void stand_in_for_cuda_plugin(const CudaPlugin* plugin) { stand_in_plugin = plugin; }

bool has_nvidia_driver() {
  return stand_in_plugin != nullptr || dlopen("libcuda.so.1", RTLD_LAZY) != nullptr;
}

const CudaPlugin& load_cuda_plugin(const std::string& path) {
  if (!std::filesystem::exists(path)) {
    throw DeviceError(fmt::format(
        "this divgroup was built without CUDA ({} is missing); build it again with nvcc on the "
        "PATH, and with the CMake options -DDIVGROUP_CUDA=ON -DDIVGROUP_GPUS=all",
        path));
  }
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr)
    throw DeviceError(fmt::format("cannot load the CUDA plug-in: {}", dlerror()));
  auto* entry =
      reinterpret_cast<decltype(&divgroup_cuda_plugin)>(dlsym(library, "divgroup_cuda_plugin"));
  if (entry == nullptr || entry()->version != std::string_view(DIVGROUP_VERSION)) {
    throw DeviceError(
        fmt::format("{} is not the plug-in of divgroup {}; build or install both again", path,
                    DIVGROUP_VERSION));
  }
  return *entry();
}

const CudaPlugin& cuda_plugin() {
  if (const CudaPlugin* stand_in = stand_in_plugin) return *stand_in;
  // A failure leaves it unset, so the next call tries again.
  static const CudaPlugin* const plugin = [] {
    if (!has_nvidia_driver()) {
      throw DeviceError(
          "no NVIDIA driver is installed (libcuda.so.1 was not found); install one, or use the cpu "
          "device");
    }
    return &load_cuda_plugin(kPluginPath);
  }();
  return *plugin;
}

}  // namespace divgroup
