#include "backend/cuda_plugin.hpp"
#include "divgroup/error.hpp"

// Takes the place of the CUDA source in builds that cannot compile it, so that its tests are
// skipped with the reason, or fail if DIVGROUP_REQUIRE names emulation.
const divgroup::CudaPlugin* divgroup_cuda_plugin() {
  throw divgroup::DeviceError("the CUDA source was not built for the CPU, because " REASON);
}
