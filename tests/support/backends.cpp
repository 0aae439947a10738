#include "tests/support/backends.hpp"

#include <algorithm>

#include "backend/cpu/cpu_backend.hpp"
#include "backend/cuda_loader.hpp"
#include "backend/reference/reference_backend.hpp"
#include "divgroup/error.hpp"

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
  // The plug-in's source, compiled for the CPU and linked into this program.
  backends.push_back({"cuda_on_cpu", [](const Tuning& tuning) {
                        return divgroup_cuda_plugin()->make_backend({}, tuning);
                      }});
  backends.push_back(
      {"gpu", [](const Tuning& tuning) { return cuda_plugin().make_backend({}, tuning); }});
  return backends;
}

}  // namespace

void EveryBackend::SetUp() {
  try {
    backend();
  } catch (const DeviceError& error) {
    GTEST_SKIP() << error.what();
  }
}

INSTANTIATE_TEST_SUITE_P(, EveryBackend, testing::ValuesIn(all_backends()),
                         testing::PrintToStringParamName());

}  // namespace divgroup::test
