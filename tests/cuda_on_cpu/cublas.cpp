#include <cublas_v2.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <numeric>
#include <string>

#include "tests/cuda_on_cpu/machine.hpp"
#include "tests/cuda_on_cpu/runtime.hpp"

// The cuBLAS calls that the back end makes, defined against the toolkit's own prototypes. The
// build gives kernels/runtime/blas.cpp the last three functions in place of the dynamic loader's.

struct cublasContext {  // NOLINT(readability-identifier-naming): what a cublasHandle_t points to
  cudaStream_t stream = nullptr;
};

using namespace cuda_on_cpu;

namespace {

/// cuBLAS carries its own copy of the runtime, so its failures leave no error in ours.
bool injected_failure() { return usage.calls++ == machine.failing_call || machine.context_lost; }

}  // namespace

const char* cublasGetStatusString(cublasStatus_t status) {
  return status == CUBLAS_STATUS_EXECUTION_FAILED ? "the function failed to launch on the GPU"
                                                  : "the call was refused";
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  if (injected_failure()) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (usage.allocations++ == machine.failing_allocation) return CUBLAS_STATUS_ALLOC_FAILED;
  *handle = new cublasContext;
  ++usage.handles;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  delete handle;
  --usage.handles;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  if (injected_failure()) return CUBLAS_STATUS_NOT_INITIALIZED;
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

/// Accepts only what cuBLAS documents for 8-bit products on tensor cores, with the alignment of 16
/// that it recommends in place of the 4 that it requires.
cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t a_operation,
                            cublasOperation_t b_operation, int m, int n, int k, const void* alpha,
                            const void* a, cudaDataType a_type, int lda, const void* b,
                            cudaDataType b_type, int ldb, const void* beta, void* c,
                            cudaDataType c_type, int ldc, cublasComputeType_t compute_type,
                            cublasGemmAlgo_t /*algorithm*/) {
  if (injected_failure()) return CUBLAS_STATUS_EXECUTION_FAILED;
  if (std::min({m, n, k}) < 1 || lda < k || ldb < k || ldc < m) return CUBLAS_STATUS_INVALID_VALUE;
  const auto aligned = [](const void* p) { return reinterpret_cast<std::uintptr_t>(p) % 16 == 0; };
  const bool supported =
      a_operation == CUBLAS_OP_T && b_operation == CUBLAS_OP_N && a_type == CUDA_R_8I &&
      b_type == CUDA_R_8I && c_type == CUDA_R_32I && compute_type == CUBLAS_COMPUTE_32I &&
      aligned(a) && aligned(b) && aligned(c) && (m | k | lda | ldb | ldc) % 16 == 0 &&
      *static_cast<const std::int32_t*>(alpha) == 1 && *static_cast<const std::int32_t*>(beta) == 0;
  if (!supported) return CUBLAS_STATUS_NOT_SUPPORTED;

  require_device_memory(a, (m - 1L) * lda + k);
  require_device_memory(b, (n - 1L) * ldb + k);
  require_device_memory(c, ((n - 1L) * ldc + m) * sizeof(std::int32_t));
  ++usage.gemms;
  enqueue(handle->stream, [=] {
    for (std::int64_t j = 0; j < n; ++j) {
      for (std::int64_t i = 0; i < m; ++i) {
        const auto* left = static_cast<const std::int8_t*>(a) + i * lda;
        const auto* right = static_cast<const std::int8_t*>(b) + j * ldb;
        static_cast<std::int32_t*>(c)[j * ldc + i] = std::inner_product(left, left + k, right, 0);
      }
    }
    if (machine.wrong_gemms) {
      for (std::int64_t i = 0; i < m; ++i) --static_cast<std::int32_t*>(c)[i];
    }
  });
  return CUBLAS_STATUS_SUCCESS;
}

extern "C" void* pretend_dlopen(const char* name, int /*flags*/) {
  ++usage.cublas_loads;
  return machine.has_cublas && name == std::string("libcublas.so.13") ? &machine : nullptr;
}

extern "C" void* pretend_dlsym(void* /*library*/, const char* name) {
  cublasStatus_t (*const gemm)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                               const void*, const void*, cudaDataType, int, const void*,
                               cudaDataType, int, const void*, void*, cudaDataType, int,
                               cublasComputeType_t, cublasGemmAlgo_t) = cublasGemmEx;
  const std::map<std::string, void*> functions = {
      {"cublasCreate_v2", reinterpret_cast<void*>(cublasCreate_v2)},
      {"cublasDestroy_v2", reinterpret_cast<void*>(cublasDestroy_v2)},
      {"cublasSetStream_v2", reinterpret_cast<void*>(cublasSetStream_v2)},
      {"cublasGetStatusString", reinterpret_cast<void*>(cublasGetStatusString)},
      {"cublasGemmEx", reinterpret_cast<void*>(gemm)}};
  return functions.contains(name) ? functions.at(name) : nullptr;
}

extern "C" const char* pretend_dlerror() { return "no such file"; }
