#include "tests/support/backends.hpp"

#include <algorithm>

#include "backend/cpu/cpu_backend.hpp"
#include "backend/device/cuda_loader.hpp"
#include "backend/reference/reference_backend.hpp"
#include "divgroup/error.hpp"
#include "tests/support/required.hpp"

namespace divgroup::test {
namespace {

std::vector<BackendCase> all_backends() {
  std::vector<BackendCase> backends;
  backends.push_back({"reference", [](const Tuning&) { return make_reference_backend(); }});
  for (const cpu::Kernels* kernels : cpu::supported_kernels()) {
    for (const unsigned threads : {1, 3}) {
      std::string name =
          "cpu_" + std::string(kernels->name) + "_threads_" + std::to_string(threads);
      std::ranges::replace(name, '-', '_');
      backends.push_back({name, [=](const Tuning& tuning) {
                            return make_cpu_backend(threads, *kernels, tuning);
                          }});
    }
  }
  // Each way to multiply is named, so that falling back cannot hide a fault. `cuda_on_cpu` is the
  // plug-in's source, compiled for the CPU and linked into this program.
  const auto add_gpu = [&](const char* name, const CudaPlugin& (*plugin)(), ScreenKernel screen) {
    backends.push_back({name, [=](Tuning tuning) {
                          tuning.screen = screen;
                          tuning.arrays_apart = true;
                          return plugin().make_backend({}, tuning);
                        }});
  };
  add_gpu(
      "cuda_on_cpu", []() -> const CudaPlugin& { return *divgroup_cuda_plugin(); },
      ScreenKernel::kFused);
  add_gpu("gpu", cuda_plugin, ScreenKernel::kCompared);
  add_gpu("gpu_cublas", cuda_plugin, ScreenKernel::kCublas);
  return backends;
}

}  // namespace

void EveryBackend::SetUp() {
  try {
    backend();
  } catch (const DeviceError& error) {
    const bool real = GetParam().name.starts_with("gpu");
    if (real && has_nvidia_driver()) FAIL() << "there is a driver, but: " << error.what();
    report_missing(real ? "gpu" : "emulation", error.what());
  }
}

INSTANTIATE_TEST_SUITE_P(, EveryBackend, testing::ValuesIn(all_backends()),
                         testing::PrintToStringParamName());

}  // namespace divgroup::test
