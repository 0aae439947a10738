#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "data/normalise.hpp"

// Reads the rows of a matrix on the host.
namespace divgroup {

/// Some rows of a matrix.
inline MatrixView rows_of(MatrixView matrix, std::size_t first, std::size_t count) {
  matrix.data = static_cast<const char*>(matrix.data) +
                static_cast<std::ptrdiff_t>(first * size_of(matrix.type)) * matrix.row_stride;
  matrix.rows = count;
  return matrix;
}

/// Calls `use(value)`, where `value(row, column)` reads the matrix.
template <class Use>
void with_values_of(const MatrixView& matrix, const Use& use) {
  const auto as = [&]<class Stored>(Stored, auto convert) {
    const auto with_step = [&, start = static_cast<const char*>(matrix.data),
                            down = matrix.row_stride](auto across) {
      use([=](std::size_t row, std::size_t column) -> double {
        const std::ptrdiff_t at =
            static_cast<std::ptrdiff_t>(row) * down + static_cast<std::ptrdiff_t>(column) * across;
        Stored value;  // copied, because NumPy arrays need not be aligned
        std::memcpy(&value, start + at * std::ptrdiff_t{sizeof value}, sizeof value);
        return convert(value);
      });
    };
    matrix.column_stride == 1 ? with_step(std::integral_constant<std::ptrdiff_t, 1>())
                              : with_step(matrix.column_stride);
  };
  switch (matrix.type) {
    case NumberType::kFloat16:
      return as(std::uint16_t{}, [](std::uint16_t bits) { return from_float16(bits); });
    case NumberType::kBfloat16:
      return as(std::uint16_t{}, [](std::uint16_t bits) { return from_bfloat16(bits); });
    case NumberType::kFloat32:
      return as(float{}, [](float value) { return value; });
    case NumberType::kFloat64:
      return as(double{}, [](double value) { return value; });
  }
}

void load_row(const MatrixView& matrix, std::size_t row, double* values);

/// Writes the direction of a padded row and returns its length, or NaN if a value is not finite.
/// `squares` is the row's sum_of_squares(). `direction` may be null.
double normalise(std::span<double> values, double squares, std::int32_t* direction);

inline double normalise(std::span<double> values, std::int32_t* direction) {
  return normalise(values, sum_of_squares(values.size(), [&](std::size_t i) { return values[i]; }),
                   direction);
}

}  // namespace divgroup
