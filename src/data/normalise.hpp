#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "divgroup/vectors.hpp"
#include "support/host_device.hpp"
#include "support/rounding.hpp"

// From a row of numbers to a length and a direction, with the same bits on the host and on a GPU.
namespace divgroup {

/// The bytes that a value takes.
DIVGROUP_HOST_DEVICE constexpr std::size_t size_of(NumberType type) {
  if (type == NumberType::kFloat64) return 8;
  return type == NumberType::kFloat32 ? 4 : 2;
}

DIVGROUP_HOST_DEVICE inline float float_from_bits(std::uint32_t bits) {
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/// A half's bits, shifted into a float, give its value times 2^-112, subnormals included.
DIVGROUP_HOST_DEVICE inline double from_float16(std::uint16_t bits) {
  const std::uint32_t sign = (bits & 0x8000U) << 16;
  const std::uint32_t size = (bits & 0x7fffU) << 13;
  const std::uint32_t not_finite = (bits & 0x7c00U) == 0x7c00U ? 0x7f800000U : 0;
  return float_from_bits(sign | size | not_finite) * 0x1p112F;
}

DIVGROUP_HOST_DEVICE inline double from_bfloat16(std::uint16_t bits) {
  return float_from_bits(std::uint32_t{bits} << 16);
}

/// A row is `scaled` times 2^exponent long. That is NaN if one of its values is not finite.
struct RowLength {
  double scaled = 0;
  int exponent = 0;

  [[nodiscard]] DIVGROUP_HOST_DEVICE double length() const {
    return exponent == 0 ? scaled : ldexp(scaled, exponent);
  }

  /// What direction_of() takes.
  [[nodiscard]] DIVGROUP_HOST_DEVICE double scale() const {
    return scaled > 0 ? (1 << Vectors::kFractionBits) / scaled : 0;
  }
};

/// The order of this sum is part of the definition of a direction. `stride` is a multiple of 4.
/// Each value is first divided by 2 to the `exponent`.
DIVGROUP_ANY_CALLBACK
template <class Value>
DIVGROUP_HOST_DEVICE double sum_of_squares(std::size_t stride, const Value& value,
                                           int exponent = 0) {
  double sums[4] = {};
  for (std::size_t at = 0; at < stride; at += 4) {
    for (std::size_t lane = 0; lane < 4; ++lane) {
      const double x = exponent == 0 ? value(at + lane) : ldexp(value(at + lane), -exponent);
      sums[lane] += x * x;
    }
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/// `value(i)` gives the row, padded with zeros to `stride` values. `squares` is their
/// sum_of_squares().
DIVGROUP_ANY_CALLBACK
template <class Value>
DIVGROUP_HOST_DEVICE RowLength length_of(std::size_t stride, const Value& value, double squares) {
  if (squares >= 0x1p-600 && squares <= 0x1p600) return {sqrt(squares), 0};
  double largest = 0;  // near the ends of double, the row is scaled first
  for (std::size_t i = 0; i < stride; ++i) {
    const double size = fabs(value(i));
    if (!(size < HUGE_VAL)) return {NAN, 0};
    largest = size > largest ? size : largest;
  }
  if (largest == 0) return {};
  const int exponent = ilogb(largest);
  return {sqrt(sum_of_squares(stride, value, exponent)), exponent};
}

DIVGROUP_ANY_CALLBACK
template <class Value>
DIVGROUP_HOST_DEVICE RowLength length_of(std::size_t stride, const Value& value) {
  return length_of(stride, value, sum_of_squares(stride, value));
}

/// `value` must have been divided by 2^exponent.
DIVGROUP_HOST_DEVICE inline std::int32_t direction_of(double value, double scale) {
  return static_cast<std::int32_t>((value * scale + kRoundToEven) - kRoundToEven);
}

/// Throws InputError unless a matrix of this shape is within the limits.
void check_matrix_shape(std::size_t rows, std::size_t dimensions);

/// Throws InputError if `length` says that the row holds NaN or infinity.
void check_finite_row(std::size_t row, double length, std::string_view source = {});

}  // namespace divgroup
