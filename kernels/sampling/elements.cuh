#pragma once

#include <cstddef>
#include <cstdint>

#include "data/normalise.hpp"

// A caller's numbers of any type and layout, as doubles. Past the last column they are zero.
namespace divgroup::gpu {

/// Reads every `step`-th element of a row from column `first`. All the loads are under way at once.
template <unsigned kCount>
__device__ __forceinline__ void read_elements(const MatrixView& matrix, std::size_t row,
                                              std::size_t first, unsigned step,
                                              double (&values)[kCount]) {
  const std::ptrdiff_t start = static_cast<std::ptrdiff_t>(row) * matrix.row_stride +
                               static_cast<std::ptrdiff_t>(first) * matrix.column_stride;
  const std::ptrdiff_t stride = step * matrix.column_stride;
  const int left = static_cast<int>(matrix.columns) - static_cast<int>(first);
  const auto read = [&](auto zero, const auto& widen) {
    const auto* data = static_cast<const decltype(zero)*>(matrix.data);
    decltype(zero) stored[kCount];
#pragma unroll
    for (unsigned i = 0; i < kCount; ++i) {
      stored[i] = static_cast<int>(i * step) < left ? data[start + i * stride] : zero;
    }
#pragma unroll
    for (unsigned i = 0; i < kCount; ++i) values[i] = widen(stored[i]);
  };
  if (matrix.type == NumberType::kFloat64) return read(0.0, [](double x) { return x; });
  if (matrix.type == NumberType::kFloat32) return read(0.0F, [](float x) { return double{x}; });
  read(std::uint16_t{0}, [&](std::uint16_t bits) {
    return matrix.type == NumberType::kFloat16 ? from_float16(bits) : from_bfloat16(bits);
  });
}

__device__ inline double element(const MatrixView& matrix, std::size_t row, std::size_t column) {
  double value[1];
  read_elements(matrix, row, column, 1, value);
  return value[0];
}

}  // namespace divgroup::gpu
