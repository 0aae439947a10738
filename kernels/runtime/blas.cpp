#include "kernels/runtime/blas.hpp"

#include <string>

namespace divgroup::gpu {
namespace {

void check_blas(cublasStatus_t status, std::string_view action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  if (status == CUBLAS_STATUS_ALLOC_FAILED) check(cudaErrorMemoryAllocation, action);
  throw DeviceError("the GPU failed while " + std::string(action) + ": " +
                    cublasGetStatusString(status));
}

}  // namespace

Blas::Blas(const Gpu& gpu) : gpu_(gpu) {
  cublasHandle_t handle = nullptr;
  check_blas(cublasCreate(&handle), "starting cuBLAS");
  handle_.reset(handle);
  check_blas(cublasSetStream(handle, gpu.stream()), "starting cuBLAS");
}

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
    check_blas(cublasGemmEx(handle_.get(), CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, &one, a, CUDA_R_8I, k,
                            b, CUDA_R_8I, k, &zero, products, CUDA_R_32I, m, CUBLAS_COMPUTE_32I,
                            CUBLAS_GEMM_DEFAULT),
               kAction);
  });
}

}  // namespace divgroup::gpu
