#pragma once

#include <cublas_v2.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "kernels/runtime/gpu.hpp"

namespace divgroup::gpu {

/// Every side of an 8-bit matrix product is a multiple of this, as tensor cores want.
inline constexpr std::size_t kProductStep = 16;

/// A tile of products should stay in the L2 cache between the kernel that writes it and the one
/// that reads it, unless that makes it too small to repay two launches.
inline std::size_t product_tile_bytes(const Gpu& gpu) {
  return std::max(gpu.l2_cache_bytes() * 2 / 5, std::size_t{16} << 20);
}

/// cuBLAS on the job's stream. The first one loads the library, or throws a DeviceError that says
/// how to get it.
class Blas {
 public:
  explicit Blas(const Gpu& gpu);
  Blas(const Blas&) = delete;
  Blas& operator=(const Blas&) = delete;
  ~Blas();

  /// products[j * a_rows + i] = the dot product of row i of `a` and row j of `b`, exactly. The rows
  /// are `width` codes long. All three sizes and all three addresses are multiples of 16.
  void multiply(const std::int8_t* a, std::size_t a_rows, const std::int8_t* b, std::size_t b_rows,
                std::size_t width, std::int32_t* products) const;

 private:
  struct Library;
  struct Destroy {
    decltype(&cublasDestroy) destroy;
    void operator()(cublasHandle_t handle) const { destroy(handle); }
  };
  const Gpu& gpu_;
  std::unique_ptr<const Library> library_;
  std::unique_ptr<cublasContext, Destroy> handle_;
};

}  // namespace divgroup::gpu
