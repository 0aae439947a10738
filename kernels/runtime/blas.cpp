#include "kernels/runtime/blas.hpp"

#include <dlfcn.h>

#include <string>

namespace divgroup::gpu {
namespace {

[[noreturn]] void fail_to_load_blas() {
  const std::string major = std::to_string(CUBLAS_VER_MAJOR);
  throw DeviceError(
      "cuBLAS must stand in for the GPU's tensor cores, which are too old or got a "
      "product wrong, but it cannot be loaded: " +
      std::string(dlerror()) + "; install cuBLAS " + major + " (with pip, divgroup[cuda" + major +
      "]), add its folder to LD_LIBRARY_PATH, or use the CPU");
}

/// It is hundreds of megabytes that most GPUs never need. Once loaded, it stays.
void* load_blas() {
  const std::string name = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
  void* library = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) fail_to_load_blas();
  return library;
}

/// C++ has an overload of cublasGemmEx beside the library's function. The cast checks this type.
using GemmEx = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int,
                                  int, const void*, const void*, cudaDataType, int, const void*,
                                  cudaDataType, int, const void*, void*, cudaDataType, int,
                                  cublasComputeType_t, cublasGemmAlgo_t);

}  // namespace

struct Blas::Library {
  template <class Function>
  [[nodiscard]] Function find(const char* name) const {
    void* function = dlsym(loaded, name);
    if (function == nullptr) fail_to_load_blas();
    return reinterpret_cast<Function>(function);
  }

  void check(cublasStatus_t status, std::string_view action) const {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    if (status == CUBLAS_STATUS_ALLOC_FAILED) gpu::check(cudaErrorMemoryAllocation, action);
    throw DeviceError("the GPU failed while " + std::string(action) + ": " + describe(status));
  }

  void* loaded = load_blas();
  decltype(&cublasCreate_v2) create = find<decltype(create)>("cublasCreate_v2");
  decltype(&cublasDestroy_v2) destroy = find<decltype(destroy)>("cublasDestroy_v2");
  decltype(&cublasSetStream_v2) set_stream = find<decltype(set_stream)>("cublasSetStream_v2");
  decltype(&cublasGetStatusString) describe = find<decltype(describe)>("cublasGetStatusString");
  decltype(static_cast<GemmEx>(cublasGemmEx)) gemm = find<GemmEx>("cublasGemmEx");
};

Blas::Blas(const Gpu& gpu)
    : gpu_(gpu), library_(std::make_unique<Library>()), handle_(nullptr, {library_->destroy}) {
  cublasHandle_t handle = nullptr;
  library_->check(library_->create(&handle), "starting cuBLAS");
  handle_.reset(handle);
  library_->check(library_->set_stream(handle, gpu.stream()), "starting cuBLAS");
}

Blas::~Blas() = default;

void Blas::multiply(const std::int8_t* a, std::size_t a_rows, const std::int8_t* b,
                    std::size_t b_rows, std::size_t width, std::int32_t* products) const {
  // cuBLAS sees each row as a column, so this is the A^T B form that its 8-bit kernels need.
  const auto m = static_cast<int>(a_rows);
  const auto n = static_cast<int>(b_rows);
  const auto k = static_cast<int>(width);
  const std::int32_t one = 1;
  const std::int32_t zero = 0;
  constexpr std::string_view kAction = "multiplying the codes";
  gpu_.queue(kAction, [&] {
    library_->check(library_->gemm(handle_.get(), CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, &one, a,
                                   CUDA_R_8I, k, b, CUDA_R_8I, k, &zero, products, CUDA_R_32I, m,
                                   CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT),
                    kAction);
  });
}

}  // namespace divgroup::gpu
